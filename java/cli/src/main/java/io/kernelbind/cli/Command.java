package io.kernelbind.cli;

import static io.kernelbind.cli.Option.CLASS_PATH;
import static io.kernelbind.cli.Option.DEFINE;
import static io.kernelbind.cli.Option.DEVICE;
import static io.kernelbind.cli.Option.FAIL_ON_WARNING;
import static io.kernelbind.cli.Option.NAME;
import static io.kernelbind.cli.Option.NO_SOURCE;
import static io.kernelbind.cli.Option.OPTION;
import static io.kernelbind.cli.Option.OUTPUT;
import static io.kernelbind.cli.Option.SKIP;
import static io.kernelbind.cli.Option.SOURCES;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The commands, with their help. */
enum Command {
  DEVICES("", "Lists the OpenCL devices, and says why anything was left out."),
  CHECK(
      "(CLASSES | JAR | INTERFACE | CLASS | FILE.cl)...",
      "Compiles kernels in OpenCL C and in Java, lambdas too, and verifies every method of the"
          + " interfaces that bind them."),
  GENERATE(
      "FILE.cl...", "Writes an interface for each file, or prints it if there is no --output."),
  PRECOMPILE(
      "(FILE.cl | CLASS | INTERFACE)...",
      "Writes a module, NAME.kbm, that loads with no compiler run.");

  private final String operands;
  private final String summary;

  Command(String operands, String summary) {
    this.operands = operands;
    this.summary = summary;
  }

  static Command named(String name) {
    for (Command command : values()) {
      if (command.word().equals(name)) {
        return command;
      }
    }
    throw new Refusal(Status.USAGE, "There is no command " + name + ".\n\n" + overview());
  }

  static String overview() {
    StringBuilder text = new StringBuilder("Usage: kernelbind COMMAND [--help]\n\n");
    for (Command command : values()) {
      text.append("  %-12s%s\n".formatted(command.word(), command.summary));
    }
    return text.toString();
  }

  void run(List<String> words, Report report) throws IOException {
    if (words.contains("--help") || words.contains("-h")) {
      report.out().print(help());
      return;
    }
    Arguments arguments = new Arguments(words, options());
    if (arguments.operands().isEmpty() != operands.isEmpty()) {
      String needs = operands.isEmpty() ? " takes no operand." : " needs something to work on.";
      throw new Refusal(Status.USAGE, word() + needs + "\n\n" + help());
    }
    switch (this) {
      case DEVICES -> Devices.list(report.out());
      case CHECK -> Check.run(arguments, report);
      case GENERATE -> Generate.run(arguments, report);
      case PRECOMPILE -> Precompile.run(arguments, report);
    }
  }

  private Set<Option> options() {
    return switch (this) {
      case DEVICES -> Set.of();
      case CHECK -> EnumSet.of(CLASS_PATH, DEFINE, DEVICE, OPTION, SOURCES, SKIP, FAIL_ON_WARNING);
      case GENERATE -> EnumSet.of(CLASS_PATH, DEFINE, DEVICE, OPTION, SOURCES, OUTPUT, NAME);
      case PRECOMPILE -> EnumSet.of(CLASS_PATH, DEFINE, DEVICE, OPTION, SOURCES, OUTPUT, NO_SOURCE);
    };
  }

  private String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  private String help() {
    StringBuilder text = new StringBuilder("Usage: kernelbind " + word());
    text.append(operands.isEmpty() ? "" : " [OPTION...] " + operands).append("\n\n");
    text.append(summary).append(operands.isEmpty() ? "\n" : "\n\n");
    options().forEach(option -> text.append(option.helpLine()));
    return text.toString();
  }
}
