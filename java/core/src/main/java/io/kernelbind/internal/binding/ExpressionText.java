package io.kernelbind.internal.binding;

import static java.util.stream.Collectors.joining;

import io.kernelbind.internal.binding.Expression.Role;
import io.kernelbind.internal.binding.Expression.Term;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Extremes;
import io.kernelbind.internal.source.LineMap;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Writes the kernels for one expression, which call the functions that its texts become. A
 * work-group takes one tile of the elements. It has up to {@code KERNELBIND_GROUP} items, which on
 * a CPU is one.
 *
 * <p>A kernel takes the method's arguments, the result if there is one, the number of elements, for
 * each array that is split the bytes that come before its buffer, what {@link #CAN_END} adds, and
 * the number of tiles that come before the launch's offset 0. Modules hold such kernels, so neither
 * that nor the size of a tile may change unless their names do.
 *
 * <p>In the templates, {@code $} begins a name that no user's can clash with, and {@code @NAME} is
 * filled in. No user's text goes into them but the names of parameters and types.
 */
final class ExpressionText {
  static final int EACH_TILE = 1024;
  static final int REDUCE_TILE = 8192;

  private static final String HEAD =
      """
      static inline @VALUE_TYPE @KERNEL_at(@PARAMETERS const long $i) {
        enum { $each = 1, $k = 0 };
        @DECLARE @LOAD @TAKE @EVALUATE; @STORE @GIVE
      }
      __kernel __attribute__((reqd_work_group_size(@GROUP, 1, 1)))
      void @KERNEL(@PARAMETERS @RESULT_PARAMETER long $n@SHIFTS @ENDING, long $tiles_before) {
        @UNSHIFT
        const long $tile = $tiles_before + (long) (get_global_id(0) / @GROUP), $first = $tile * @TILE;
        const int $item = get_local_id(0), $count = $n - $first < @TILE ? $n - $first : @TILE;
      """;

  /** A GPU reaches its bandwidth only if an item issues several loads before it stores. */
  private static final String EACH =
      """
        if (@GROUP > 1 && $count == @TILE) {
          enum { $each = 4 };
          for (int $done = 0; $done < @TILE; $done += $each * @GROUP) {
            @DECLARE
            _Pragma("unroll") for (int $k = 0; $k < $each; $k++) {
              const long $i = $first + $done + $item + $k * @GROUP;
              @LOAD
            }
            _Pragma("unroll") for (int $k = 0; $k < $each; $k++) {
              const long $i = $first + $done + $item + $k * @GROUP;
              @KEEP @EVALUATE;
              @STORE
            }
          }
        } else {
          for (long $i = $first + $item; $i < $first + $count; $i += @GROUP) @KEEP @AT($i);
        }
      }
      """;

  /** Each item of a group has a value in local memory, so large records make the group smaller. */
  private static final String GROUP_THAT_FITS =
      """
      enum {
        @KERNEL_room = KERNELBIND_LOCAL / sizeof(@T) | 1,
        @KERNEL_ones = @KERNEL_room | @KERNEL_room >> 1 | @KERNEL_room >> 2 | @KERNEL_room >> 3,
        @GROUP = @KERNEL_room >= KERNELBIND_GROUP ? KERNELBIND_GROUP : (@KERNEL_ones | @KERNEL_ones >> 4) / 2 + 1
      };
      """;

  /** Inside the kernel, {@code barrier} may be the name of a parameter. */
  private static final String WAIT =
      "static inline void @KERNEL_wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }";

  private static final String REDUCE =
      """
        __local @T $shared[@GROUP];
        @T $sum;
        int $active = @GROUP;
        @IN_ANY_ORDER {
          enum { $deepest = 10 };
          @IN_ORDER
        }
        @COMBINE
        if ($item == 0) @RESULT[$tile] = $shared[0];
        @KERNEL_if_ends(@END_HERE)
      }
      __kernel __attribute__((reqd_work_group_size(@GROUP, 1, 1)))
      void @KERNEL_end(__global const @T *$partials, long $count, __global @RETURNED *result) {
        __local @T $shared[@GROUP];
        const long $first = 0;
        const int $item = get_local_id(0);
        @T $sum;
        int $active;
        enum { $deepest = 32 };
        @PARTIALS_IN_ORDER
        @COMBINE
        if ($item == 0) *result = $shared[0];
      }
      """;

  /**
   * Only where a fence orders memory among work-groups can one of them end the reduction. OpenCL
   * promises that nowhere. NVIDIA has an instruction for it, and a CPU in a GPU's shape serves
   * tests.
   */
  private static final String CAN_END =
      """

      #if defined __NV_CL_C_VERSION
      #define @KERNEL_fence __asm__ volatile("membar.gl;" ::: "memory")
      #elif KERNELBIND_GROUP > 1 && defined __x86_64__
      #define @KERNEL_fence __sync_synchronize()
      #endif
      #ifdef @KERNEL_fence
      #define @KERNEL_if_ends(code) code
      #define @KERNEL_ending , __global @RETURNED *$final, ulong $mark
      #else
      #define @KERNEL_if_ends(code)
      #define @KERNEL_ending
      #endif
      """;

  /**
   * With no more tiles than a group has items, the call may give a mark that no memory has held
   * before. Each group puts that after the values, and one that then finds all the marks does what
   * the second kernel would. None waits, and nothing needs clearing. As a macro's argument, it may
   * have commas only in parentheses.
   */
  private static final String END_HERE =
      """
      __local int $lacks;
      $active = get_num_groups(0);
      volatile __global ulong *$marks = (__global ulong *) @RESULT + ($active * sizeof(@T) + 7) / 8;
      if ($item == 0) $lacks = !$mark;
      if ($item == 0 && $mark) { @KERNEL_fence; $marks[$tile] = $mark; @KERNEL_fence; }
      @KERNEL_wait();
      if ($mark && $item < $active && $item != $tile && $marks[$item] != $mark) $lacks = 1;
      @KERNEL_wait();
      if (!$lacks) {
        @KERNEL_fence;
        if ($item < $active) $sum = @RESULT[$item];
        @COMBINE
        if ($item == 0) *$final = $shared[0];
      }
      """;

  /** Where the order is free, neighbouring items or vector lanes take neighbouring elements. */
  private static final String IN_ANY_ORDER =
      """
      if ($count == @TILE) {
        enum { $lanes = @GROUP > 1 ? 4 : 16, $stride = @GROUP * $lanes, $rows = @GROUP > 1 ? 8 : 16 };
        @T $total[$lanes], $part[$lanes];
        for (int $block = 0; $block < @TILE / ($rows * $stride); $block++) {
          const long $from = $first + $block * $rows * $stride + $item;
          _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++) $part[$l] = @AT($from + $l * @GROUP);
          for (int $row = 1; $row < $rows; $row++)
            _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++)
              $part[$l] = @BY($part[$l], @AT($from + $row * $stride + $l * @GROUP));
          _Pragma("unroll") for (int $l = 0; $l < $lanes; $l++) $total[$l] = $block ? @BY($total[$l], $part[$l]) : $part[$l];
        }
        _Pragma("unroll") for (int $half = $lanes / 2; $half > 0; $half /= 2)
          _Pragma("unroll") for (int $l = 0; $l < $half; $l++) $total[$l] = @BY($total[$l], $total[$l + $half]);
        $sum = $total[0];
      } else
      """;

  /**
   * Each item takes a stretch in runs of 16, and combines those pairwise as a binary counter
   * carries.
   */
  private static final String IN_ORDER =
      """
      const long $each = ($count + @GROUP - 1) / @GROUP;
      const long $to = $first + ($each * ($item + 1) < $count ? $each * ($item + 1) : $count);
      $active = ((int) $count + (int) $each - 1) / (int) $each;
      @T $stack[$deepest];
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
      for (int $step = 1; $step < @GROUP; $step *= 2) {
        @KERNEL_wait();
        const int $left = 2 * $step * $item;
        if ($left + $step < $active) $shared[$left] = @BY($shared[$left], $shared[$left + $step]);
      }
      """;

  /** The sign of a block is that of its last return, so no other may be misread in that sign. */
  private static final String SAME_SIGN =
      """
      ({ _Static_assert(%s == ((@KERNEL_operand) -1 > 0) || (__builtin_constant_p(%s) ? (long) (%s) >= 0 : 0),
        "signed and unsigned values would be compared; cast every return to one type, and end the block with one"); }),
      """;

  /** A return in a block must still come to the end, where the elements are written back. */
  private static final String RETURN =
      """

      #pragma clang diagnostic ignored "-Wdangling-else"
      #define return %s
      """;

  private static final String KEEP_AND_END =
      "for (int $done = 0; ; $done = 1) if ($done) goto $end; else $value =";

  private static final String NEEDS_HALF =
      """
      #ifdef cl_khr_fp16
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #else
      """;

  private final Expression expression;
  private final List<Term> terms;

  /** The type of the text's value. */
  private final String type;

  /** Messages name the result by this. */
  private final String result;

  ExpressionText(Expression expression) {
    this.expression = expression;
    this.terms = expression.terms;
    this.type =
        expression.reduction != null
            ? expression.reduction.type
            : expression.type == null ? "void" : expression.type;
    this.result = hasTerm("result") ? "$result" : "result";
  }

  /** A kernel may have no {@code bool} as a parameter, so it has a {@code char}. */
  static String stored(String type) {
    return type.equals("bool") ? "char" : type;
  }

  /** The user's texts as functions, and after the last of them the kernels. */
  List<Appendix.Function> functions() {
    Reduction reduction = expression.reduction;
    if (reduction == null) {
      return List.of(value().followedBy(fill(HEAD + EACH)));
    }
    FunctionText by = function(reduction.by, expression.file + " by");
    for (int at : reduction.extremes()) {
      if (!type.matches("u?(char|short|int|long)")) {
        by.respell(at, Extremes.spelling(reduction.by.words.get(at)));
      }
    }
    String head =
        "static inline " + type + " @KERNEL_by(const @VALUE_TYPE $a, const @VALUE_TYPE $b)";
    String operands = operandType(reduction) + fill("const @KERNEL_operand a = $a, b = $b;");
    String kernels =
        fill(
            (expression.returnsRecord() ? GROUP_THAT_FITS : "")
                + WAIT
                + HEAD
                + REDUCE.replace("@IN_ANY_ORDER", reduction.commutes() ? IN_ANY_ORDER : ""));
    String macros = CAN_END.lines().map(line -> fill(line) + "\n").collect(joining());
    return List.of(
        value(), by.define(fill(head), operands, "return", "").followedBy(macros + kernels));
  }

  /** Names the type of a and b, which the compiler finds from the text without evaluating it. */
  private String operandType(Reduction reduction) {
    String operand = reduction.operand();
    if (reduction.takesSign) {
      FunctionText copy = function(expression.lambda, Appendix.GENERATED);
      String value = "({" + declarations(copy, "", ";") + ";" + copy.asValue() + "; })";
      String zero = Reduction.ifUnsigned(value, type, "(u" + type + ") 0", "(" + type + ") 0");
      operand = "__typeof__(" + zero + ")";
    }
    return "typedef " + operand + fill(" @KERNEL_operand;");
  }

  /** Keeps the signs of a block's returns, and returns the declarations that this needs. */
  private String signs(FunctionText function) {
    Reduction reduction = expression.reduction;
    if (reduction != null && reduction.keepsEachSign) {
      function.beforeReturns(it -> Reduction.ifUnsigned(it, "int", fill("$u"), fill("$s")) + " =");
      return fill("uint $u; int $s;");
    }
    if (reduction != null
        && reduction.takesSign
        && reduction.compares()
        && expression.lambda.isBlock()) {
      function.beforeReturns(
          it -> fill(SAME_SIGN).formatted(Reduction.ifUnsigned(it, type, "1", "0"), it, it));
      return operandType(reduction);
    }
    return "";
  }

  private FunctionText function(Lambda lambda, String file) {
    boolean writesWhole = terms.stream().anyMatch(term -> term.isWritten() && !term.isCopied());
    Duty duty = expression.type != null ? Duty.RETURN : writesWhole ? Duty.NONE : Duty.WRITE;
    var function = new FunctionText(lambda, file, duty);
    lambda
        .words
        .positions(expression.structs::respells)
        .filter(lambda.words::isMember)
        .forEach(at -> function.respell(at, Structs.spelling(lambda.words.get(at))));
    return function;
  }

  /** A written element is a parameter like the others, and a pointer says where it goes. */
  private Appendix.Function value() {
    FunctionText function = function(expression.lambda, expression.file);
    String head =
        halves(function)
            + fill("static inline " + type + " @KERNEL_value(")
            + declarations(function, "const ", ",")
            + fill(each(Term::isCopied, term -> ", " + own(term) + " *$" + term.name() + "_at", ""))
            + ")";
    String writes = each(Term::isCopied, term -> "*$%s_at = %1$s;".formatted(term.name()), "");
    boolean hasValue = expression.type != null;
    String signs = signs(function);
    if (writes.isEmpty()) {
      return function.define(head, signs, hasValue ? "return" : "", "");
    }
    String before = hasValue ? type + " $value;" : "";
    String after = writes + (hasValue ? " return $value;" : "");
    return expression.lambda.isBlock()
        ? function.define(
            head,
            signs + fill(before) + RETURN.formatted(fill(hasValue ? KEEP_AND_END : "goto $end")),
            "",
            "#undef return\n" + fill("goto $end; $end: " + after))
        : function.define(head, fill(before), hasValue ? fill("$value =") : "", fill(after));
  }

  private String declarations(FunctionText function, String readOnly, String separator) {
    var all = new StringJoiner(separator);
    for (int index = 0; index < terms.size(); index++) {
      Term term = terms.get(index);
      Lambda.Variable variable = expression.lambda.variables.get(index);
      all.add(
          (term.role() == Role.WHOLE ? "__global " : "")
              + (term.role() == Role.VALUE || term.isWritten() ? "" : readOnly)
              + function.type(variable, term.type())
              + (term.role() == Role.WHOLE ? "*" : "")
              + function.name(variable));
    }
    return all.add(readOnly + "long " + function.unlessHidden("index")).toString();
  }

  /** Without this, the compiler would speak of how a function may be declared. */
  private String halves(FunctionText function) {
    for (int index = 0; index < terms.size(); index++) {
      Term term = terms.get(index);
      if (term.role() != Role.WHOLE && term.type().matches("half\\d*")) {
        String fault =
            "this device cannot compute with half, since it lacks cl_khr_fp16; write (ushort %s),"
                + " and read it with vload_half(0, (const half *) &%1$s)";
        return NEEDS_HALF
            + function.at(expression.lambda.variables.get(index).typeOffset())
            + LineMap.error(fault.formatted(term.name()))
            + "\n#endif"
            + FunctionText.generated();
      }
    }
    return "";
  }

  private String fill(String template) {
    boolean hasResult = expression.type != null;
    String unshift =
        each(ExpressionText::isSplit, term -> unshift(term.name(), own(term)), "")
            + (hasResult ? unshift(result, stored(type)) : "");
    return template
        .replace("@END_HERE", END_HERE)
        .replace("@ENDING", expression.reduction == null ? "" : "@KERNEL_ending")
        .replace("@PARTIALS_IN_ORDER", IN_ORDER.replaceAll("@GET\\(([^)]*)\\)", "\\$partials[$1]"))
        .replace("@IN_ORDER", IN_ORDER.replace("@GET", "@AT"))
        .replace("@COMBINE", COMBINE)
        .replace("@AT(", "@KERNEL_at(" + each(term -> true, term -> term.name() + ", ", ""))
        .replace("@BY", "@KERNEL_by")
        .replace(
            "@EVALUATE",
            "@KERNEL_value("
                + each(term -> true, term -> argument(term) + ", ", "")
                + "$i"
                + each(Term::isCopied, term -> ", &" + argument(term), "")
                + ")")
        .replace(
            "@DECLARE",
            each(
                ExpressionText::isSplit,
                term -> own(term) + " $" + term.name() + "_own[$each];",
                ""))
        .replace("@LOAD", each(ExpressionText::isSplit, ExpressionText::load, ""))
        .replace(
            "@STORE",
            each(Term::isCopied, term -> term.name() + "[$i] = " + argument(term) + ";", ""))
        .replace("@KEEP", hasResult ? "@RESULT[$i] =" : "")
        .replace("@TAKE", hasResult ? "const @VALUE_TYPE $value =" : "")
        .replace("@GIVE", hasResult ? "return $value;" : "")
        .replace("@PARAMETERS", each(term -> true, term -> parameter(term) + ", ", ""))
        .replace("@RESULT_PARAMETER", hasResult ? "__global @T *@RESULT," : "")
        .replace(
            "@SHIFTS",
            each(ExpressionText::isSplit, term -> ", long $" + term.name() + "_shift", "")
                + (hasResult ? ", long $" + result + "_shift" : ""))
        .replace("@UNSHIFT", unshift)
        .replace("@RESULT", result)
        .replace("@RETURNED", stored(String.valueOf(expression.type)))
        .replace("@TILE", String.valueOf(expression.reduction == null ? EACH_TILE : REDUCE_TILE))
        .replace(
            "@GROUP",
            expression.reduction != null && expression.returnsRecord()
                ? "@KERNEL_group"
                : "KERNELBIND_GROUP")
        .replace("@VALUE_TYPE", type)
        .replace("@T", stored(type))
        .replace("@KERNEL", expression.kernel)
        .replace("$", Appendix.PREFIX)
        .replaceAll("\\s+", " ");
  }

  private static String parameter(Term term) {
    if (term.role() == Role.VALUE) {
      return (hasTwin(term) ? Structs.argumentType(term.java()) : own(term)) + " " + term.name();
    }
    return "__global " + (term.isWritten() ? "" : "const ") + own(term) + " *" + term.name();
  }

  /** What the text's function is given for a term. */
  private static String argument(Term term) {
    return switch (term.role()) {
      case ELEMENT -> "$" + term.name() + "_own[$k]";
      case WHOLE -> (term.type().equals("bool") ? "(__global bool *) " : "") + term.name();
      case VALUE ->
          hasTwin(term)
              ? "(union { %s $given; %s $used; }) {%s}.$used"
                  .formatted(Structs.argumentType(term.java()), term.type(), term.name())
              : term.name();
    };
  }

  private static boolean hasTwin(Term term) {
    return term.java().isRecord()
        && Structs.holdsBoolean(term.java())
        && term.type().equals(term.java().getSimpleName());
  }

  /** An output starts as zeros, which no one initialiser gives to scalars, vectors and structs. */
  private static String load(Term term) {
    String from =
        term.access() == Access.OUT
            ? "(union { char $bytes[sizeof(%s)]; %1$s $zero; }) {{0}}.$zero".formatted(own(term))
            : term.name() + "[$i]";
    return argument(term) + " = " + from + ";";
  }

  private static String unshift(String name, String type) {
    return "%s = (__global %s *) ((__global char *) %1$s - $%1$s_shift);".formatted(name, type);
  }

  private static String own(Term term) {
    return stored(term.type());
  }

  private static boolean isSplit(Term term) {
    return term.role() == Role.ELEMENT;
  }

  private boolean hasTerm(String name) {
    return terms.stream().anyMatch(term -> term.name().equals(name));
  }

  private String each(Predicate<Term> chosen, Function<Term, String> text, String separator) {
    return terms.stream().filter(chosen).map(text).collect(joining(separator));
  }
}
