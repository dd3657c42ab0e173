package io.kernelbind;

import java.io.Serializable;
import java.util.Locale;

/**
 * One message of the compiler's, at its place in the user's own file.
 *
 * <p>It is immutable and needs no closing. Any thread may use it.
 *
 * @param file the absolute path of a file, the path of a resource from the root of the class path,
 *     the binary name of the interface whose {@link Source} holds the text, that name with a
 *     method's name and parameter types for an {@link Each} or {@link Reduce}, {@code <source>} for
 *     the text of {@link Program#of(String)}, {@code <defines>}, or the path of a Java file from
 *     the root of the sources
 * @param line the line, from 1
 * @param column the column in characters, from 1
 * @param severity whether this is an error, a warning or a note
 * @param message what the compiler said
 * @param sourceLine the text of the line, or an empty string if it is not known
 */
public record Diagnostic(
    String file, int line, int column, Severity severity, String message, String sourceLine)
    implements Serializable {
  /** How much a message matters. */
  public enum Severity {
    ERROR,
    WARNING,
    /** More about the message before it. */
    NOTE
  }

  /** Returns {@code file:line:column: severity: message}. */
  @Override
  public String toString() {
    String level = severity.name().toLowerCase(Locale.ROOT);
    return file + ":" + line + ":" + column + ": " + level + ": " + message;
  }
}
