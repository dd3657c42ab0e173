package io.kernelbind;

import java.util.List;

/**
 * A program could not be read, compiled or loaded. The message reads like a compiler's.
 *
 * <p>It holds nothing that needs closing, and any thread may use it.
 */
public final class BuildException extends KernelbindException {
  private static final long serialVersionUID = 1;

  private final String log;
  private final List<Diagnostic> diagnostics;

  /** A failure with no place in the source. */
  public BuildException(String message, String log) {
    this(message, log, List.of());
  }

  /** A failure with the compiler's messages. */
  public BuildException(String message, String log, List<Diagnostic> diagnostics) {
    super(message);
    this.log = log;
    this.diagnostics = List.copyOf(diagnostics);
  }

  /** The log as the driver wrote it; empty if the program never reached the driver. */
  public String log() {
    return log;
  }

  /** The messages that have a place in the source, in order. There may be none. */
  public List<Diagnostic> diagnostics() {
    return diagnostics;
  }
}
