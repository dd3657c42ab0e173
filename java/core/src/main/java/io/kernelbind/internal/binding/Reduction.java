package io.kernelbind.internal.binding;

import io.kernelbind.internal.binding.Expression.Term;
import java.util.List;
import java.util.regex.Pattern;

/**
 * How a reduction's values are combined. Java has no unsigned types to return, so an integer must
 * not take the return type's sign before it is compared.
 */
final class Reduction {
  private static final Pattern COMMUTES =
      Pattern.compile("a[+*&|^]b|b[+*&|^]a|a(&&|\\|\\|)b|f?(min|max)\\((a,b|b,a)\\)");
  private static final Pattern COMPARES = Pattern.compile("min|max|[<>]=?");
  private static final Pattern SELECTS = Pattern.compile(COMPARES + "|[ab?:(),;{}]|if|else|return");
  private static final Pattern UNSIGNED =
      Pattern.compile("(as_|convert_)?u(char|short|int|long)\\w*|unsigned");

  final Lambda by;

  /** The type in which values are combined. Only the last one becomes the return type. */
  final String type;

  /** Whether {@link #by} takes that type as unsigned if the compiler finds that the text is. */
  final boolean takesSign;

  /** Whether each return of a block keeps its own sign, for which that type has room. */
  final boolean keepsEachSign;

  /** Whether values that had the return type, with C's own min and max, may combine wrongly. */
  final boolean needsCare;

  Reduction(Lambda by, Lambda value, List<Term> terms, String returned) {
    by.checkReturns();
    this.by = by;
    boolean integer = returned.matches("char|u?short|int|long");
    String lone = value.words.toString();
    boolean open =
        integer
            && !by.words.toString().matches("[ab][+*&|^][ab]")
            && terms.stream().noneMatch(it -> it.name().equals(lone) && it.type().equals(returned));
    boolean selects =
        open && by.words.positions(SELECTS.asMatchPredicate()).count() == by.words.size();
    // C promotes narrow values to int.
    boolean promotes = selects && returned.matches("char|u?short");
    this.keepsEachSign = selects && value.isBlock() && !returned.equals("long");
    this.type = keepsEachSign ? "long" : promotes ? "int" : returned;
    this.takesSign = open && !keepsEachSign && !type.equals("ushort");
    this.needsCare =
        promotes || (open && namesUnsigned(value, terms)) || (!integer && extremes().length > 0);
  }

  /**
   * C that is {@code yes} for an unsigned value at least as wide as a type, and else {@code no}.
   */
  static String ifUnsigned(String value, String type, String yes, String no) {
    // NVIDIA's compiler matches no unsigned type in a _Generic. Class 8 is that of floating types.
    String integer =
        "__builtin_choose_expr(__builtin_classify_type(%1$s) == 8, 0, %1$s)".formatted(value);
    return "__builtin_choose_expr((__typeof__(%s)) -1 > 0 && sizeof(%s) >= sizeof(%s), %s, %s)"
        .formatted(integer, value, type, yes, no);
  }

  boolean compares() {
    return by.words.positions(COMPARES.asMatchPredicate()).findAny().isPresent();
  }

  private static boolean namesUnsigned(Lambda value, List<Term> terms) {
    return value.words.positions(UNSIGNED.asMatchPredicate()).findAny().isPresent()
        || terms.stream().map(Term::type).anyMatch(UNSIGNED.asMatchPredicate());
  }

  /** The positions in {@link #by} of its calls of min and max. */
  int[] extremes() {
    return by.words
        .positions(word -> word.equals("min") || word.equals("max"))
        .filter(at -> by.words.get(at + 1).equals("("))
        .toArray();
  }

  /** Sums and products wrap as Java's do, which C promises only for unsigned types. */
  String operand() {
    boolean wraps = by.words.toString().matches("a[+*]b|b[+*]a");
    return wraps && type.matches("int|long") ? "u" + type : type;
  }

  boolean commutes() {
    return COMMUTES.matcher(by.words.toString()).matches();
  }

  boolean isSum() {
    return by.words.toString().matches("a\\+b|b\\+a");
  }
}
