package com.aparapi.exception;

import com.aparapi.internal.exception.AparapiException;

/** A kernel's limits are unknown, since it cannot be built for the device. */
public class QueryFailedException extends AparapiException {
  private static final long serialVersionUID = 1;

  public QueryFailedException(String message) {
    super(message);
  }

  public QueryFailedException(Throwable cause) {
    super(cause);
  }

  public QueryFailedException(String message, Throwable cause) {
    super(message, cause);
  }
}
