package io.kernelbind.cli;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** What one run tells its user. Problems look like javac's, so that editors can follow them. */
final class Report {
  private final PrintStream out;
  private final PrintStream err;
  private final Set<String> said = new HashSet<>();
  private final Set<Path> headerFolders = new TreeSet<>();
  private final Set<Path> outputs = new HashSet<>();
  private boolean errors;

  Report(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : noun.endsWith("s") ? "es" : "s");
  }

  PrintStream out() {
    return out;
  }

  void error(Place place, String message) {
    errors = true;
    problem(place, "error", message);
  }

  void failOnWarnings() {
    errors = true;
    say("error: the compiler gave warnings, and the check is set to fail on them");
  }

  void problem(Place place, String severity, String message) {
    say(place + ": " + severity + ": " + message.stripTrailing());
  }

  /** Says a thing once, though several devices or interfaces may meet it. */
  private void say(String text) {
    if (said.add(text)) {
      text.lines().forEach(err::println);
    }
  }

  /** Reports an error, and returns false, if something else in this run has the same output. */
  boolean claim(Path output, Place input) {
    if (outputs.add(output)) {
      return true;
    }
    error(input, "this would replace " + output + ", which was written for another entry");
    return false;
  }

  void fatal(String message) {
    message.lines().forEach(err::println);
  }

  boolean hasErrors() {
    return errors;
  }

  /** The folders that {@code -I} options named, on which the outcome depends. */
  Set<Path> headerFolders() {
    return headerFolders;
  }
}
