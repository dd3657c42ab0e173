package io.kernelbind.internal.jni;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.Way;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a binding or an array takes when it is made, and gives to its commands.
 *
 * @param transfer the way of transfer that the user forces, if any
 */
public record CommandOptions(@Nullable Way transfer, boolean checked) {
  private static volatile long budget = Long.MAX_VALUE;
  private static volatile long patienceNanos;

  /** Reads the settings that hold for the whole process. */
  public static void applyLimits() {
    budget = Settings.bytes("memory", Long.MAX_VALUE);
    patienceNanos = TimeUnit.MILLISECONDS.toNanos(Settings.millis("patience", 10_000));
    Native.linger(Settings.millis("linger", -1));
  }

  /** The bytes that each device may hold. */
  public static long budget() {
    return budget;
  }

  /** How long a request for memory waits for others to dispose of theirs. */
  public static long patienceNanos() {
    return patienceNanos;
  }

  /** Reads the settings, and those that hold for the whole process too. */
  public static CommandOptions fromSettings() {
    applyLimits();
    return new CommandOptions(
        Settings.choice("transfer", Way.values()), Settings.flag("check", false));
  }
}
