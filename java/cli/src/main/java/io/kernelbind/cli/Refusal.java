package io.kernelbind.cli;

/** Ends a command that cannot go on, with a message for the user and no stack trace. */
final class Refusal extends RuntimeException {
  private final Status status;

  Refusal(Status status, String message) {
    super(message);
    this.status = status;
  }

  Status status() {
    return status;
  }
}
