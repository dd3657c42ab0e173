package io.kernelbind.internal.binding;

import static java.util.stream.Collectors.joining;

import io.kernelbind.internal.binding.Expression.Role;
import io.kernelbind.internal.binding.Expression.Term;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.source.LineMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Writes the kernels for one expression. A work-group takes one tile of the elements. It has {@code
 * KERNELBIND_GROUP} items, which on a CPU is one.
 *
 * <p>A kernel takes the method's arguments, the result if there is one, the number of elements, and
 * for each array that is split the bytes that come before its buffer. Modules hold such kernels, so
 * neither that nor the size of a tile may change unless their names do.
 *
 * <p>In the templates, {@code $} begins a name that no user's can clash with, and {@code @NAME} is
 * filled in. All that is generated counts as the first line of the user's text, which is therefore
 * what the compiler's messages quote.
 */
final class ExpressionText {
  static final int EACH_TILE = 1024;
  static final int REDUCE_TILE = 8192;

  private static final Pattern COMMUTES =
      Pattern.compile("a[+*&|^]b|b[+*&|^]a|a(&&|\\|\\|)b|f?(min|max)\\((a,b|b,a)\\)");

  private static final String HEAD =
      """
      __kernel __attribute__((reqd_work_group_size(KERNELBIND_GROUP, 1, 1)))
      void @KERNEL(@PARAMETERS@RESULT_PARAMETER, long $n@SHIFTS) {
        @UNSHIFT
        const long $tile = get_global_id(0) / KERNELBIND_GROUP, $first = $tile * @TILE;
        const int $item = get_local_id(0), $count = $n - $first < @TILE ? $n - $first : @TILE;
      """;

  /** A GPU reaches its bandwidth only if an item issues several loads before it stores. */
  private static final String EACH =
      """
        if (KERNELBIND_GROUP > 1 && $count == @TILE) {
          enum { $each = KERNELBIND_GROUP > 1 ? @TILE / KERNELBIND_GROUP : 1 };
          @DECLARE
          _Pragma("unroll") for (int $k = 0; $k < $each; $k++) {
            const long $i = $first + $item + $k * KERNELBIND_GROUP;
            @LOAD
          }
          _Pragma("unroll") for (int $k = 0; $k < $each; $k++) {
            const long $i = $first + $item + $k * KERNELBIND_GROUP;
            @KEEP @EVALUATE;
            @STORE
          }
        } else {
          for (long $i = $first + $item; $i < $first + $count; $i += KERNELBIND_GROUP) @KEEP @AT($i);
        }
      }
      """;

  /** Where the order is free, neighbouring items or vector lanes take neighbouring elements. */
  private static final String REDUCE =
      """
        __local @T $shared[KERNELBIND_GROUP];
        @T $sum;
        int $active = KERNELBIND_GROUP;
        if (@COMMUTES && $count == @TILE) {
          enum { $lanes = KERNELBIND_GROUP > 1 ? 4 : 16, $stride = KERNELBIND_GROUP * $lanes,
                 $rows = KERNELBIND_GROUP > 1 ? 8 : 16 };
          @T $total[$lanes], $part[$lanes];
          for (int $block = 0; $block < @TILE / ($rows * $stride); $block++) {
            const long $from = $first + $block * $rows * $stride + $item;
            _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++) $part[$l] = @AT($from + $l * KERNELBIND_GROUP);
            for (int $row = 1; $row < $rows; $row++)
              _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++)
                $part[$l] = @BY($part[$l], @AT($from + $row * $stride + $l * KERNELBIND_GROUP));
            _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++) $total[$l] = $block ? @BY($total[$l], $part[$l]) : $part[$l];
          }
          _Pragma("unroll") for (int $half = $lanes / 2; $half > 0; $half /= 2)
            _Pragma("unroll") for (int $l = 0; $l < $half; $l++) $total[$l] = @BY($total[$l], $total[$l + $half]);
          $sum = $total[0];
        } else {
          @IN_ORDER
        }
        @COMBINE
        if ($item == 0) @RESULT[$tile] = $shared[0];
      }
      __kernel __attribute__((reqd_work_group_size(KERNELBIND_GROUP, 1, 1)))
      void @KERNEL_end(__global const @T *$partials, long $count, __global @T *$result) {
        __local @T $shared[KERNELBIND_GROUP];
        const long $first = 0;
        const int $item = get_local_id(0);
        @T $sum;
        int $active;
        @PARTIALS_IN_ORDER
        @COMBINE
        if ($item == 0) *$result = $shared[0];
      }
      """;

  /**
   * Each item takes a stretch in runs of 16, and combines those pairwise as a binary counter
   * carries.
   */
  private static final String IN_ORDER =
      """
      const long $each = ($count + KERNELBIND_GROUP - 1) / KERNELBIND_GROUP;
      const long $to = $first + ($each * ($item + 1) < $count ? $each * ($item + 1) : $count);
      $active = ((int) $count + (int) $each - 1) / (int) $each;
      @T $stack[32];
      int $depth = 0;
      for (long $i = $first + $each * $item, $run = 0; $i < $to; $i += 16, $run++) {
        $sum = @GET($i);
        if ($i + 16 <= $to) for (int $k = 1; $k < 16; $k++) $sum = @BY($sum, @GET($i + $k));
        else for (int $k = 1; $i + $k < $to; $k++) $sum = @BY($sum, @GET($i + $k));
        for (long $carry = $run; $carry & 1; $carry >>= 1) $sum = @BY($stack[--$depth], $sum);
        $stack[$depth++] = $sum;
      }
      for ($depth--; $depth > 0; ) $sum = @BY($stack[--$depth], $sum);
      """;

  private static final String COMBINE =
      """
      if ($item < $active) $shared[$item] = $sum;
      for (int $step = 1; $step < KERNELBIND_GROUP; $step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int $left = 2 * $step * $item;
        if ($left + $step < $active) $shared[$left] = @BY($shared[$left], $shared[$left + $step]);
      }
      """;

  private final Expression expression;
  private final List<Term> terms;
  private final String type;

  /** Messages name the result by this. */
  private final String result;

  ExpressionText(Expression expression) {
    this.expression = expression;
    this.terms = expression.terms;
    this.type = expression.type == null ? "void" : expression.type;
    this.result = hasTerm("result") ? "$result" : "result";
  }

  /** A {@code bool} has no fixed size, so memory holds it as a {@code char}. */
  static String stored(String type) {
    return type.equals("bool") ? "char" : type;
  }

  /** Makes the next line count as the first of the expression. */
  static String atStart(Expression expression) {
    return LineMap.quoted(expression.file, expression.lambda.text())
        + LineMap.directive(expression.file, 1);
  }

  @Override
  public String toString() {
    String text = element();
    if (expression.by != null) {
      // Sums and products wrap as Java's do, which C promises only for unsigned types.
      boolean wraps = String.join("", expression.by.words()).matches("a[+*]b|b[+*]a");
      String operand = wraps && type.matches("int|long") ? "u" + type : type;
      text +=
          function(
              expression.file + " by",
              expression.by,
              "@KERNEL_by(const " + operand + " a, const " + operand + " b)",
              "",
              "");
    }
    String at =
        "static inline %s @KERNEL_at(@PARAMETERS, const long $i) { enum { $each = 1, $k = 0 }; @DECLARE @LOAD %s@EVALUATE; @STORE return%s; }"
            .formatted(
                type,
                expression.type == null ? "" : "const " + type + " $value = ",
                expression.type == null ? "" : " $value");
    return text + generated(expression.file, at + HEAD + (expression.by == null ? EACH : REDUCE));
  }

  /** The user's body as a function, which has its own copies of the elements that it writes. */
  private String element() {
    String parameters =
        each(
            term -> true,
            term ->
                term.role() == Role.WHOLE
                    ? pointer(term)
                    : isCopied(term)
                        ? stored(term.type()) + " *$" + term.name() + "_at"
                        : (term.role() == Role.VALUE ? "" : "const ")
                            + term.type()
                            + " "
                            + term.name(),
            ", ");
    String head =
        "@KERNEL_value("
            + parameters
            + ", const long "
            + (hasTerm("index") ? "$index" : "index")
            + ")";
    String before =
        each(
            ExpressionText::isCopied,
            term -> "%s %s = *$%2$s_at;".formatted(term.type(), term.name()),
            "");
    String after =
        each(ExpressionText::isCopied, term -> "*$%s_at = %1$s;".formatted(term.name()), "");
    return function(expression.file, expression.lambda, head, before, after);
  }

  private String function(String file, Lambda lambda, String head, String before, String after) {
    boolean hasValue = expression.type != null;
    // A return in a block must still come to the end, where the elements are written back.
    String jump =
        hasValue
            ? "for (int $done = 0; ; $done = 1) if ($done) goto $end; else $value ="
            : "goto $end";
    String blanks = lambda.text().substring(0, lambda.bodyStart()).replaceAll("[^\t\n]", " ");
    return LineMap.quoted(file, lambda.text())
        + (lambda.isBlock() ? generated(file, "#define return " + jump) : "")
        + generated(
            file,
            "static inline %s %s { %s %s %s"
                .formatted(
                    type,
                    head,
                    before,
                    hasValue ? type + " $value = {0};" : "",
                    lambda.isBlock() ? "" : hasValue ? "$value = (" : "("))
        + LineMap.directive(file, 1)
        + blanks
        + lambda.body()
        + "\n\n"
        + "#undef return\n"
        + generated(
            file,
            (lambda.isBlock() ? "$end: ; " : "); ")
                + after
                + (hasValue ? " return $value; }" : " }"));
  }

  private String generated(String file, String template) {
    boolean hasResult = expression.type != null;
    String byText = expression.by == null ? "" : String.join("", expression.by.words());
    String unshift =
        each(ExpressionText::isSplit, term -> unshift(term.name(), stored(term.type())), "")
            + (hasResult ? unshift(result, stored(type)) : "");
    String text =
        template
            .replace(
                "@PARTIALS_IN_ORDER", IN_ORDER.replaceAll("@GET\\(([^)]*)\\)", "\\$partials[$1]"))
            .replace("@IN_ORDER", IN_ORDER.replace("@GET", "@AT"))
            .replace("@COMBINE", COMBINE)
            .replace("@COMMUTES", COMMUTES.matcher(byText).matches() ? "1" : "0")
            .replace("@AT(", "@KERNEL_at(" + each(term -> true, Term::name, ", ") + ", ")
            .replace("@BY", "@KERNEL_by")
            .replace(
                "@EVALUATE",
                "@KERNEL_value("
                    + each(
                        term -> true,
                        term ->
                            isSplit(term)
                                ? (isCopied(term) ? "&$" : "$") + term.name() + "_own[$k]"
                                : term.name(),
                        ", ")
                    + ", $i)")
            .replace(
                "@DECLARE",
                each(
                    ExpressionText::isSplit,
                    term -> stored(term.type()) + " $" + term.name() + "_own[$each];",
                    ""))
            .replace("@LOAD", each(ExpressionText::isSplit, ExpressionText::load, ""))
            .replace(
                "@STORE",
                each(
                    ExpressionText::isCopied,
                    term -> "%s[$i] = $%1$s_own[$k];".formatted(term.name()),
                    ""))
            .replace("@KEEP", hasResult ? "@RESULT[$i] =" : "")
            .replace(
                "@PARAMETERS",
                each(
                    term -> true,
                    term ->
                        term.role() == Role.VALUE
                            ? stored(term.type()) + " " + term.name()
                            : pointer(term),
                    ", "))
            .replace("@RESULT_PARAMETER", hasResult ? ", __global @T *@RESULT" : "")
            .replace(
                "@SHIFTS",
                each(ExpressionText::isSplit, term -> ", long $" + term.name() + "_shift", "")
                    + (hasResult ? ", long $" + result + "_shift" : ""))
            .replace("@UNSHIFT", unshift)
            .replace("@RESULT", result)
            .replace("@TILE", String.valueOf(expression.by == null ? EACH_TILE : REDUCE_TILE))
            .replace("@T", stored(type))
            .replace("@KERNEL", expression.kernel)
            .replace("$", "kernelbind_");
    return LineMap.directive(file, 1) + text.replaceAll("\\s+", " ") + "\n";
  }

  private static String load(Term term) {
    String from =
        term.access() == Access.OUT ? "(" + stored(term.type()) + ") {0}" : term.name() + "[$i]";
    return "$" + term.name() + "_own[$k] = " + from + ";";
  }

  private static String unshift(String name, String type) {
    return "%s = (__global %s *) ((__global char *) %1$s - $%1$s_shift);".formatted(name, type);
  }

  private static String pointer(Term term) {
    return "__global "
        + (term.isWritten() ? "" : "const ")
        + stored(term.type())
        + " *"
        + term.name();
  }

  private static boolean isSplit(Term term) {
    return term.role() == Role.ELEMENT;
  }

  private static boolean isCopied(Term term) {
    return isSplit(term) && term.isWritten();
  }

  private boolean hasTerm(String name) {
    return terms.stream().anyMatch(term -> term.name().equals(name));
  }

  private String each(Predicate<Term> chosen, Function<Term, String> text, String separator) {
    return terms.stream().filter(chosen).map(text).collect(joining(separator));
  }
}
