package com.aparapi.exception;

/** Never thrown, but a class that catches it must load. A driver's errors are Kernelbind's own. */
public class AparapiJNIException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public AparapiJNIException(String message) {
    super(message);
  }

  public AparapiJNIException(String message, Throwable cause) {
    super(message, cause);
  }
}
