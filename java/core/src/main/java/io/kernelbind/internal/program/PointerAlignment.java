package io.kernelbind.internal.program;

import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.Lexer.Token;
import java.util.regex.Pattern;

/**
 * Works out how well aligned a program may expect its pointers to be. A kernel can cast a {@code
 * float*} to a vector pointer in its body, so its signature does not tell.
 */
final class PointerAlignment {
  /** The runtime asks for 8 where a parameter's own type is that wide. */
  static final int SCALAR = 4;

  /** For 64-bit atomics, the only scalar accesses that a CPU needs aligned. */
  static final int ATOMIC = 8;

  static final int ANY = 128;

  /** Words that name a type wider than 8 bytes, or could make one. */
  private static final Pattern WIDE =
      Pattern.compile(
          "_*(cl_)?(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)"
              + "|_*(typeof(_unqual)?|decltype|auto(_type)?|aligned|align_value|[aA]lignas"
              + "|ext_vector_type|vector_size|u?int128(_t)?|float128|Complex|BitInt|asm)_*"
              + "|__builtin_assume_aligned|v(load|store)a_half\\w*");

  /** Assembly that is empty or a fence, as in generated code, makes no access. */
  private static final Pattern IDLE_ASSEMBLY =
      Pattern.compile("\\b__asm__( volatile)?\\(\"(membar\\.gl;)?\" :");

  private PointerAlignment() {}

  /** Returns {@link #ANY} unless the program provably names no vector type. */
  static int of(String joined, String options) {
    boolean unseen = options.contains("-include") || options.contains("-imacros");
    boolean oddSpelling = joined.contains("%:") || joined.contains("??=") || joined.contains("??/");
    String rest = IDLE_ASSEMBLY.matcher(joined).replaceAll("(");
    if (unseen || oddSpelling || namesWideType(new Lexer(rest))) {
      return ANY;
    }
    return joined.contains("atom") || joined.contains("__sync") ? ATOMIC : SCALAR;
  }

  private static boolean namesWideType(Lexer lexer) {
    String previous = "";
    for (Token token = lexer.next(); token != null; token = lexer.next()) {
      String text = token.text();
      boolean wide =
          switch (token.kind()) {
            case DIRECTIVE -> token.is("define") && namesWideType(Lexer.inLine(text));
            case WORD ->
                WIDE.matcher(text).matches()
                    || (previous.equals("long") && (text.equals("long") || text.equals("double")));
            case MARK -> text.equals("#") && previous.equals("#");
            case QUOTED -> false;
          };
      if (wide) {
        return true;
      }
      previous = text;
    }
    return false;
  }
}
