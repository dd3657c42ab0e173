package io.kernelbind.cli;

/**
 * A line of a file. Where the line is 0 it is unknown, and the file may be a class or a resource.
 */
record Place(String file, int line) {
  @Override
  public String toString() {
    return line == 0 ? file : file + ":" + line;
  }
}
