package io.kernelbind.internal.jni;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Way;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a binding or an array takes when it is made, and gives to its commands.
 *
 * @param transfer the way of transfer that the user forces, if any
 */
public record CommandOptions(@Nullable Way transfer, boolean checked) {
  public static final CommandOptions PLAIN = new CommandOptions(null, false);

  private static volatile long budget = Long.MAX_VALUE;

  /** Passes on the settings that hold for the whole process. Returns the {@link #budget}. */
  public static long applyLimits() {
    long bytes = Settings.bytes("memory", Long.MAX_VALUE);
    Native.limit(Settings.millis("linger", -1), bytes);
    budget = bytes;
    return bytes;
  }

  /** The bytes that each device may hold. */
  public static long budget() {
    return budget;
  }

  /** Reads the settings, and passes on those that hold for the whole process. */
  public static CommandOptions fromSettings() {
    long unused = applyLimits();
    return new CommandOptions(
        Settings.choice("transfer", Way.values()), Settings.flag("check", false));
  }

  /**
   * Encodes a request.
   *
   * @param traced whether to report the command's steps
   * @param after the jobs whose queued commands must come first
   */
  public byte[] encode(Action action, boolean traced, long... after) {
    var options = new Protocol.Options(transfer, checked, traced);
    return new Protocol.Request(options, after, action).encode();
  }
}
