package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * The ways in which a lambda reaches its data. Each writes a class's method {@code lambda}, which
 * takes the data and gives the lambda.
 */
enum Capture {
  LOCALS("#", "public static Object lambda(PARAMETERS) { return LAMBDA; }"),
  RECORD(
      "all.#()",
      """
      record All(PARAMETERS) {}
      public static Object lambda(PARAMETERS) { All all = new All(NAMES); return LAMBDA; }
      """),
  THIS(
      "this.#",
      """
      static final class All { FIELDS Object body() { return LAMBDA; } }
      public static Object lambda(PARAMETERS) { All All = new All(); STORES return All.body(); }
      """),
  STATICS(
      "All.#",
      """
      static final class All { STATICS }
      public static Object lambda(PARAMETERS) { STORES return LAMBDA; }
      """),
  ARRAY(
      "all[x & 1].#()",
      """
      record All(PARAMETERS) {}
      public static Object lambda(PARAMETERS) {
        All[] all = {new All(NAMES), new All(NAMES)};
        return LAMBDA;
      }
      """);

  private final String access;
  private final String members;

  Capture(String access, String members) {
    this.access = access;
    this.members = members;
  }

  /** Each parameter is a type and a name. */
  String members(Loop loop, List<String> parameters) {
    List<String> names = parameters.stream().map(it -> it.replaceAll(".* ", "")).toList();
    return members
        .replace("PARAMETERS", String.join(", ", parameters))
        .replace("NAMES", String.join(", ", names))
        .replace("FIELDS", each(parameters, "#;", " "))
        .replace("STATICS", each(parameters, "static #;", " "))
        .replace("STORES", each(names, "All.# = #;", " "))
        .replace("LAMBDA", loop.lambda.formatted(each(names, access, ", ")));
  }

  private static String each(List<String> words, String form, String between) {
    return words.stream().map(word -> form.replace("#", word)).collect(joining(between));
  }
}
