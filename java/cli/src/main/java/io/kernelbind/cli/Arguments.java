package io.kernelbind.cli;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The options and operands of one command. */
final class Arguments {
  private final Map<Option, List<String>> values = new EnumMap<>(Option.class);
  private final List<String> operands = new ArrayList<>();

  /** Takes {@code --option VALUE}, {@code --option=VALUE} and {@code -DVALUE}, in any order. */
  Arguments(List<String> words, Set<Option> known) {
    Iterator<String> rest = words.iterator();
    while (rest.hasNext()) {
      String word = rest.next();
      if (word.equals("--")) {
        rest.forEachRemaining(operands::add);
      } else if (word.startsWith("-")) {
        addOption(word, rest, known);
      } else {
        operands.add(word);
      }
    }
  }

  private void addOption(String word, Iterator<String> rest, Set<Option> known) {
    for (Option option : known) {
      String joined = option.flag() + (option.flag().startsWith("--") ? "=" : "");
      String value;
      if (word.equals(option.flag())) {
        if (option.takesValue() && !rest.hasNext()) {
          throw new Refusal(Status.USAGE, word + " needs a value.");
        }
        value = option.takesValue() ? rest.next() : "";
      } else if (option.takesValue() && word.startsWith(joined)) {
        value = word.substring(joined.length());
      } else {
        continue;
      }
      values.computeIfAbsent(option, absent -> new ArrayList<>()).add(value);
      return;
    }
    throw new Refusal(Status.USAGE, "This command has no option " + word + ". Try --help.");
  }

  List<String> operands() {
    return operands;
  }

  List<String> all(Option option) {
    return values.getOrDefault(option, List.of());
  }

  boolean has(Option option) {
    return values.containsKey(option);
  }

  Optional<String> single(Option option) {
    if (all(option).size() > 1) {
      throw new Refusal(Status.USAGE, "Give " + option.flag() + " only once.");
    }
    return all(option).stream().findFirst();
  }

  List<Path> classPath() {
    return all(Option.CLASS_PATH).stream()
        .flatMap(list -> Stream.of(list.split(File.pathSeparator, -1)))
        .filter(entry -> !entry.isEmpty())
        .map(Arguments::path)
        .toList();
  }

  static Path path(String word) {
    try {
      return Path.of(word).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw new Refusal(Status.USAGE, "This is no path: " + e.getMessage());
    }
  }
}
