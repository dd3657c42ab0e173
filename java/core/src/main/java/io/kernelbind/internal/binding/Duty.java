package io.kernelbind.internal.binding;

import io.kernelbind.internal.program.Appendix;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a text must do, which shows only when the source's macros have been expanded. */
enum Duty implements Appendix.Rule {
  NONE,
  RETURN,
  WRITE;

  @Override
  public @Nullable String faultIn(String body, UnaryOperator<String> expand) {
    var words = new Words(body);
    if (this == RETURN && words.get(0).equals("{")) {
      return new Flow(expanded(words, expand)).canEnd()
          ? "the text can come to its end with no value; end every path with a return"
          : null;
    }
    // An empty block clears an output.
    return this == WRITE
            && !words.toString().equals("{}")
            && !writes(words)
            && !writes(expanded(words, expand))
        ? "the text writes nothing, and its value is lost; assign it, or return an array"
        : null;
  }

  private static Words expanded(Words words, UnaryOperator<String> expand) {
    String line = expand.apply(String.join(" ", words.all()));
    return new Words(line.replaceAll("#(if|elif|else|endif)\\b", "\n$0\n"));
  }

  private static boolean writes(Words words) {
    return words.all().stream()
        .anyMatch(it -> it.equals("&") || Lambda.ASSIGNMENT.matcher(it).matches());
  }
}
