package com.aparapi.exception;

/** Never thrown, but a class that catches it must load. What broke the barrier is reported. */
public class AparapiBrokenBarrierException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public AparapiBrokenBarrierException(String message) {
    super(message);
  }

  public AparapiBrokenBarrierException(Throwable cause) {
    super(cause);
  }

  public AparapiBrokenBarrierException(String message, Throwable cause) {
    super(message, cause);
  }
}
