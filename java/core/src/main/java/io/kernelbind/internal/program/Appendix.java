package io.kernelbind.internal.program;

import io.kernelbind.internal.source.Lexer;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Generated kernels, which follow a program's own text.
 *
 * @param structs the definitions of the structs that they use, by name and in order
 */
public record Appendix(Map<String, String> structs, String kernels) {
  public static final Appendix NONE = new Appendix(Map.of(), "");

  /** Begins every name that is generated. */
  public static final String PREFIX = "kernelbind_";

  /** A struct that the source names is left to the source to define. */
  String after(String source) {
    if (kernels.isEmpty()) {
      return source;
    }
    var text = new StringBuilder(source);
    List<String> words = structs.isEmpty() ? List.of() : Lexer.words(source);
    structs.forEach(
        (name, definition) -> {
          if (Collections.indexOfSubList(words, List.of(name, ";")) < 0) {
            boolean tagged = Collections.indexOfSubList(words, List.of("struct", name, "{")) >= 0;
            text.append(tagged ? "typedef struct " + name + " " + name + ";\n" : definition);
          }
        });
    return text.append(kernels).toString();
  }
}
