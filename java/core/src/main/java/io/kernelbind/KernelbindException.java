package io.kernelbind;

import org.jspecify.annotations.Nullable;

/** A failure that is neither a bad argument nor a use after disposal. */
public class KernelbindException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** A failure with no cause. */
  public KernelbindException(String message) {
    super(message);
  }

  /** A failure with the exception that led to it. */
  public KernelbindException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
