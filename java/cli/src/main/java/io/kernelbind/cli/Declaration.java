package io.kernelbind.cli;

import io.kernelbind.Diagnostic;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An interface in its source file.
 *
 * @param place the text or resource of its {@code @Source}, or else its first line
 * @param lines those of the whole file
 */
record Declaration(Place place, List<String> lines, List<Member> methods) {
  private static final Pattern CALL = Pattern.compile("(\\w+)\\s*\\(");

  /** A method, with the types of its parameters as written. */
  record Member(String name, List<String> types, int line) {}

  /** For a language that we cannot parse: any name before a parenthesis may be a method. */
  static Declaration unparsed(Path file, String text, int start) {
    List<Member> methods =
        CALL.matcher(text)
            .region(start, text.length())
            .results()
            .map(call -> new Member(call.group(1), List.of(), lineAt(text, call.start())))
            .toList();
    return new Declaration(
        new Place(file.toString(), lineAt(text, start)), text.lines().toList(), methods);
  }

  Place of(Method method) {
    List<String> types =
        bare(Stream.of(method.getGenericParameterTypes()).map(Type::getTypeName).toList());
    return methods.stream()
        .filter(member -> member.name().equals(method.getName()))
        .min(Comparator.comparing(member -> !bare(member.types()).equals(types)))
        .map(member -> new Place(place.file(), member.line()))
        .orElse(place);
  }

  /**
   * The line that holds a line of inline OpenCL C. Counting is right only for a plain text block,
   * so the text is looked for, nearest to where counting leads.
   */
  Place ofInlineText(Diagnostic diagnostic) {
    String text = diagnostic.sourceLine().strip();
    int counted = place.line() + diagnostic.line();
    return IntStream.rangeClosed(1, lines.size())
        .filter(line -> !text.isEmpty() && lines.get(line - 1).contains(text))
        .boxed()
        .min(Comparator.comparingInt(line -> Math.abs(line - counted)))
        .map(line -> new Place(place.file(), line))
        .orElse(place);
  }

  /** Drops annotations, type arguments and qualifiers. */
  private static List<String> bare(List<String> types) {
    return types.stream()
        .map(type -> type.replace("...", "[]").replaceAll("@\\S+|<.*>|\\s", ""))
        .map(type -> type.replaceAll(".*[.$]", ""))
        .toList();
  }

  private static int lineAt(String text, int offset) {
    return (int) text.substring(0, offset + 1).lines().count();
  }
}
