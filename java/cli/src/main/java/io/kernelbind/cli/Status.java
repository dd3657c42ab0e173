package io.kernelbind.cli;

/** How a command ends. Scripts and the Gradle plugin rely on the codes. */
enum Status {
  OK(0),
  ERRORS(1),
  USAGE(2),
  NO_DEVICE(3);

  private final int code;

  Status(int code) {
    this.code = code;
  }

  int code() {
    return code;
  }
}
