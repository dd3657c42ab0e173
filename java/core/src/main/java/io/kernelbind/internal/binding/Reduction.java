package io.kernelbind.internal.binding;

import io.kernelbind.internal.binding.Expression.Role;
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
  private static final Pattern SELECTS =
      Pattern.compile("(min|max)\\([ab],[ab]\\)|\\(?[ab][<>]=?[ab]\\)?\\?[ab]:[ab]");
  private static final Pattern UNSIGNED =
      Pattern.compile("(as_|convert_)?u(char|short|int|long)\\w*|unsigned");

  final Lambda by;

  /** The type in which values are combined. Only the last one becomes the return type. */
  final String type;

  /** Whether only the compiler can tell if the values, as wide as that type, are unsigned. */
  final boolean mayBeUnsigned;

  /** Whether values that had the return type, with C's own min and max, may combine wrongly. */
  final boolean needsCare;

  Reduction(Lambda by, Lambda value, List<Term> terms, String returned) {
    by.checkReturns();
    this.by = by;
    String unsigned = "u" + returned;
    boolean integer = returned.matches("char|u?short|int|long");
    boolean narrow = returned.matches("char|u?short");
    boolean selects =
        integer
            && SELECTS.matcher(by.words.toString()).matches()
            && !value.values().allMatch(at -> isOfType(value, at, terms, returned));
    boolean isUnsigned =
        integer
            && !by.words.toString().matches("[ab][+*&|^][ab]")
            && value.values().anyMatch(at -> isOfType(value, at, terms, unsigned));
    // C promotes narrow values to int, and no one expression tells the type of a block.
    boolean widens = selects && (narrow || (value.isBlock() && returned.equals("int")));
    this.type = widens ? (narrow ? "int" : "long") : isUnsigned ? unsigned : returned;
    this.mayBeUnsigned = selects && !widens && !isUnsigned && !value.isBlock();
    this.needsCare =
        isUnsigned
            || (selects && (narrow || namesUnsigned(value, terms)))
            || (!integer && extremes().length > 0);
  }

  /** Whether a value is a name of that type or a cast to it, with nothing that changes its type. */
  private static boolean isOfType(Lambda value, int from, List<Term> terms, String type) {
    Words words = value.words;
    String first = words.get(from);
    int end = words.find(from, ";"::equals);
    boolean named =
        terms.stream()
                .anyMatch(
                    term ->
                        term.role() != Role.WHOLE
                            && term.name().equals(first)
                            && term.type().equals(type))
            || words.positions(first::equals).anyMatch(at -> words.get(at - 1).equals(type));
    boolean cast = words.joined(from, from + 3).equals("(" + type + ")");
    // Nothing that an unsigned int or long is computed with gives a signed value of its size.
    return type.matches("uint|ulong")
        ? (named || cast) && words.find(from, word -> word.matches("[;?,]")) == end
        : (named && end == from + 1) || (cast && end == words.closing(from + 3) + 1);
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
