package io.kernelbind;

import java.io.Serializable;
import java.util.Locale;

/**
 * One message of the compiler's, at its place in the user's own file.
 *
 * <p>It is immutable and needs no closing. Any thread may use it.
 */
public final class Diagnostic implements Serializable {
  private static final long serialVersionUID = 1;

  /** How much a message matters. */
  public enum Severity {
    ERROR,
    WARNING,
    /** More about the message before it. */
    NOTE
  }

  private final String file;
  private final int line;
  private final int column;
  private final Severity severity;
  private final String message;
  private final String sourceLine;

  Diagnostic(
      String file, int line, int column, Severity severity, String message, String sourceLine) {
    this.file = file;
    this.line = line;
    this.column = column;
    this.severity = severity;
    this.message = message;
    this.sourceLine = sourceLine;
  }

  /**
   * The absolute path of a file, the path of a resource from the root of the class path, the binary
   * name of the interface whose {@link Source} holds the text, that name with a method's name and
   * parameter types for an {@link Each} or {@link Reduce}, {@code <source>} for the text of {@link
   * Program#of(String)}, or {@code <defines>}.
   */
  public String file() {
    return file;
  }

  /** The line, from 1. */
  public int line() {
    return line;
  }

  /** The column in characters, from 1. */
  public int column() {
    return column;
  }

  /** Whether this is an error, a warning or a note. */
  public Severity severity() {
    return severity;
  }

  /** What the compiler said. */
  public String message() {
    return message;
  }

  /** The text of the line, or an empty string if it is not known. */
  public String sourceLine() {
    return sourceLine;
  }

  /** Returns {@code file:line:column: severity: message}. */
  @Override
  public String toString() {
    String level = severity.name().toLowerCase(Locale.ROOT);
    return file + ":" + line + ":" + column + ": " + level + ": " + message;
  }
}
