package com.aparapi.internal.exception;

/** Something that was asked of a kernel cannot be done. */
public class AparapiException extends Exception {
  private static final long serialVersionUID = 1;

  public AparapiException(String message) {
    super(message);
  }

  public AparapiException(Throwable cause) {
    super(cause);
  }

  public AparapiException(String message, Throwable cause) {
    super(message, cause);
  }
}
