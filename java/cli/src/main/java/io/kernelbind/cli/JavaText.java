package io.kernelbind.cli;

import java.util.List;
import java.util.Set;
import javax.lang.model.SourceVersion;

/** Turns the names and texts of OpenCL C into Java source. */
final class JavaText {
  private static final int WIDTH = 100;

  private JavaText() {}

  /** The name itself, if Java allows it. */
  static String identifier(String name) {
    String word = name.replaceAll("[^\\p{javaJavaIdentifierPart}]", "_");
    if (word.isEmpty() || !Character.isJavaIdentifierStart(word.codePointAt(0))) {
      word = "_" + word;
    }
    return JvmLimits.checkText(SourceVersion.isKeyword(word) ? word + "_" : word);
  }

  /** {@code struct rigid_body_t} gives {@code RigidBody}. */
  static String typeName(String name) {
    StringBuilder camel = new StringBuilder();
    for (String word : name.replaceAll("^struct |_t$", "").split("[^\\p{L}\\p{Nd}]+", -1)) {
      if (!word.isEmpty()) {
        camel.append(Character.toUpperCase(word.charAt(0))).append(word, 1, word.length());
      }
    }
    return identifier(camel.toString());
  }

  /** The name, with underscores added until it is not among those taken, which it then joins. */
  static String unique(String name, Set<String> taken) {
    String free = name;
    while (!taken.add(free)) {
      free += "_";
    }
    return free;
  }

  static String literal(String text) {
    JvmLimits.checkText(text);
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ') {
        quoted.append("\\%03o".formatted((int) c));
      } else {
        quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
    }
    return quoted.append('"').toString();
  }

  /** Text that can neither end a comment nor open a tag or an escape inside one. */
  static String inComment(String text) {
    return text.replace("*/", "* /").replaceAll("[\\p{Cntrl}\\\\{}@]", "?");
  }

  /** A member of the interface with a list in it: on one line, or else an item to a line. */
  static String list(String head, List<String> items, String tail) {
    String joined = String.join(", ", items);
    if (("  " + head + joined + tail).length() <= WIDTH) {
      return "  " + head + joined + tail + "\n";
    }
    String below = "\n      ";
    boolean fits = (below + joined + tail).length() <= WIDTH + 1;
    return "  " + head + below + (fits ? joined : String.join("," + below, items)) + tail + "\n";
  }

  /** A member's Javadoc, which is one sentence, wrapped at its commas. */
  static String javadoc(String sentence) {
    if (("  /** " + sentence + " */").length() <= WIDTH) {
      return "  /** " + sentence + " */\n";
    }
    StringBuilder text = new StringBuilder("  /**\n   *");
    for (String part : sentence.split("(?<=,) ", -1)) {
      if (text.length() - text.lastIndexOf("\n") + part.length() > WIDTH) {
        text.append("\n   *");
      }
      text.append(' ').append(part);
    }
    return text.append("\n   */\n").toString();
  }

  /** Escapes what is not ASCII, so that the file compiles under any encoding. */
  static String ascii(String source) {
    StringBuilder text = new StringBuilder();
    source
        .chars()
        .forEach(c -> text.append(c < 128 ? Character.toString(c) : "\\u%04x".formatted(c)));
    return text.toString();
  }
}
