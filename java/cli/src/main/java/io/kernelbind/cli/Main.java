package io.kernelbind.cli;

import io.kernelbind.KernelbindException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/** The {@code kernelbind} command. */
public final class Main {
  private Main() {}

  /**
   * Runs one command. It returns on success, and otherwise exits with 1 for errors in the kernels
   * or interfaces, 2 for a wrong command line, or 3 if there is no device.
   *
   * @param words the command's name, its options and its operands; {@code --help} lists them
   */
  public static void main(String[] words) {
    Status status = run(List.of(words), new Report(System.out, System.err));
    if (status != Status.OK) {
      System.exit(status.code());
    }
  }

  static Status run(List<String> words, Report report) {
    try {
      if (words.isEmpty()) {
        throw new Refusal(Status.USAGE, "Name a command.\n\n" + Command.overview());
      }
      switch (words.get(0)) {
        case "help", "-h", "--help" -> report.out().print(Command.overview());
        case "--version" -> printVersion(report.out());
        default -> Command.named(words.get(0)).run(words.subList(1, words.size()), report);
      }
      return report.hasErrors() ? Status.ERRORS : Status.OK;
    } catch (Refusal refusal) {
      report.fatal(String.valueOf(refusal.getMessage()));
      return refusal.status();
    } catch (KernelbindException e) {
      report.fatal(String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      report.fatal(String.valueOf(e instanceof UncheckedIOException ? e.getCause() : e));
    }
    return Status.ERRORS;
  }

  private static void printVersion(PrintStream out) {
    String version = Main.class.getPackage().getImplementationVersion();
    out.println("Kernelbind " + Objects.requireNonNullElse(version, "(not from a jar)"));
  }
}
