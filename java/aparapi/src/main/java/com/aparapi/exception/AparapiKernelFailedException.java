package com.aparapi.exception;

/** An item has thrown the cause. */
public class AparapiKernelFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public AparapiKernelFailedException(String message) {
    super(message);
  }

  public AparapiKernelFailedException(String message, Throwable cause) {
    super(message, cause);
  }
}
