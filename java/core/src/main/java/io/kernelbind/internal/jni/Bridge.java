package io.kernelbind.internal.jni;

import io.kernelbind.BuildException;
import io.kernelbind.DeviceException;
import io.kernelbind.KernelbindException;
import io.kernelbind.internal.jni.Protocol.FailureKind;
import java.util.concurrent.CancellationException;

/** Turns the native library's errors into public exceptions. */
final class Bridge {
  private Bridge() {}

  /** {@code where} is what the user called, and begins the message. */
  static RuntimeException exception(String where, FailureKind kind, String text, String status) {
    String message = where + ": " + text;
    return switch (kind) {
      case INVALID -> new IllegalArgumentException(message);
      case DISPOSED -> new IllegalStateException(message);
      case BUILD -> new BuildException(message, text);
      case DRIVER, SHORTAGE, LOST ->
          new DeviceException(
              message, status, kind == FailureKind.LOST, kind == FailureKind.SHORTAGE);
      case CANCELLED -> new CancellationException(message);
      case CHECK, INTERNAL -> new KernelbindException(message);
    };
  }
}
