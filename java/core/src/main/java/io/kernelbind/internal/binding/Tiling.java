package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Parameter;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Expression.Role;
import io.kernelbind.internal.binding.Expression.Term;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.program.Appendix;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Completes a call of an expression as {@link ExpressionText} lays down. Immutable. */
final class Tiling implements Consumer<Launch> {
  /** It starts at random, so that scratch memory does not hold a mark by chance. */
  private static final AtomicLong MARKS = new AtomicLong(new SplittableRandom().nextLong());

  /** A launch of no more is so short that planning its pieces would show in its time. */
  private static final int FEW_TILES = 1 << 16;

  private final List<Term> terms;
  private final boolean takesRange;
  private final int resultRank;
  private final boolean mayBeEmpty;
  private final Callee callee;
  private final @Nullable ResultHandler result;

  /** The index of the kernel that ends a reduction, or -1. */
  private final int epilogue;

  /** For each term, the names that may not stand for the same memory. */
  private final List<Set<String>> rivals;

  /** Kernels that release 0.2.0 wrote into modules lack the last parameter. */
  private final boolean isOld;

  /** Whether the kernel can end a reduction of a few tiles itself. */
  private final boolean canEnd;

  private final long elementCost;
  private final @Nullable String flaw;
  private final Unwrapper api;

  Tiling(
      Expression expression,
      Callee callee,
      @Nullable ResultHandler result,
      int epilogue,
      Unwrapper api) {
    this.terms = List.copyOf(expression.terms);
    this.takesRange = expression.takesRange;
    this.resultRank = expression.resultRank;
    this.mayBeEmpty = expression.reduction == null || expression.reduction.isSum();
    this.callee = callee;
    this.result = result;
    this.epilogue = epilogue;
    this.rivals = terms.stream().map(term -> rivalsOf(term, expression)).toList();
    List<Parameter> parameters = callee.signature().parameters();
    this.isOld = !parameters.get(parameters.size() - 1).name().equals(Appendix.TILES_BEFORE);
    this.canEnd = parameters.stream().anyMatch(it -> it.name().equals(Appendix.PREFIX + "mark"));
    this.flaw = isOld ? expression.flawInOldModules() : null;
    long own = expression.lambda.words.cost();
    long combined = expression.reduction == null ? 1 : expression.reduction.by.words.cost();
    this.elementCost = own == 0 || combined == 0 ? 0 : own + combined;
    this.api = api;
  }

  /** Each name has its own copy of the element, so another would miss a write, or undo it. */
  private static Set<String> rivalsOf(Term term, Expression expression) {
    Set<String> later = expression.lambda.namesAfterWriting(term.name());
    return expression.terms.stream()
        .filter(other -> term.isCopied() && !other.equals(term))
        .filter(other -> other.isCopied() || later.contains(other.name()))
        .map(Term::name)
        .collect(Collectors.toSet());
  }

  @Override
  public void accept(Launch launch) {
    if (flaw != null) {
      throw invalid(
          "%s: its kernel is from a module of release 0.2.0 that has no source, and %s; write the"
              + " module again",
          callee.where(), flaw);
    }
    long[] sizes = takesRange ? sizes(launch) : null;
    long length = length(launch, sizes);
    if (length == 0 && !mayBeEmpty) {
      throw invalid(
          "%s: the %s empty, and only a sum has a value for that; check the length first",
          callee.where(), takesRange ? "range is" : "arrays are");
    }
    int tile = epilogue < 0 ? ExpressionText.EACH_TILE : ExpressionText.REDUCE_TILE;
    long tiles = -Math.floorDiv(-length, tile);
    long group = launch.session.describe(callee.kernel()).requiredLocal()[0];
    launch.setRange(api.range(new long[] {tiles * group}));
    launch.tileCost = tile * elementCost;
    if (result != null) {
      result.add(
          launch,
          resultRank < 2
              ? new long[] {epilogue < 0 ? length : 1}
              : sizes != null ? sizes : rowsShape(launch));
    }
    boolean ends = canEnd && tiles > 0 && tiles <= group && staysWhole(launch, terms.size());
    boolean isWhole =
        ends || (epilogue < 0 && tiles <= FEW_TILES && staysWhole(launch, launch.argumentCount()));
    Argument last = new Argument.Null();
    if (ends) {
      // A mark for each tile follows the values, at a multiple of its size.
      long stride = stride(terms.size());
      last = launch.divertResult(tiles * stride + (tiles + 1) * Long.BYTES, 1, null);
    } else if (epilogue >= 0) {
      launch.reduceInto(epilogue, tiles, stride(terms.size()));
    }
    int given = launch.argumentCount();
    launch.add(new Argument.Scalar(length, Long.BYTES));
    for (int index = 0; index < given; index++) {
      if (index == terms.size() || terms.get(index).role() == Role.ELEMENT) {
        launch.add(new Argument.Shift(((Argument.Memory) launch.argument(index)).operand()));
        if (!isWhole) {
          launch.tile(index, tiles, tile);
        }
      }
    }
    if (canEnd) {
      launch.add(last);
      launch.add(new Argument.Scalar(ends ? MARKS.addAndGet(2) | 1 : 0, Long.BYTES));
    }
    if (!isOld) {
      launch.add(new Argument.Start());
    }
  }

  /** Whether nothing would be gained by pieces. Checked mode runs a launch more than once. */
  private static boolean staysWhole(Launch launch, int arguments) {
    for (int index = 0; index < arguments; index++) {
      if (launch.argument(index) instanceof Argument.Memory) {
        Allocation allocation = launch.region(index).allocation();
        if (allocation == null || allocation.isOnHost()) {
          return false;
        }
      }
    }
    return !launch.session.options.checked();
  }

  private long stride(int argument) {
    return callee.signature().parameters().get(argument).type().size();
  }

  /**
   * Those of the caller's range, through which the index counts with the first dimension fastest.
   */
  private long[] sizes(Launch launch) {
    Protocol.Range range = launch.range();
    if (Arrays.stream(range.offset()).anyMatch(offset -> offset != 0)) {
      throw invalid(
          "%s: its range has an offset, and index counts from 0; pass the offset as a number",
          callee.where());
    }
    return Arrays.copyOf(range.global(), (int) range.dimensions());
  }

  /** The number of elements, which the range and every array but a whole one must have. */
  private long length(Launch launch, long @Nullable [] sizes) {
    int first = -1;
    long length =
        sizes == null
            ? 0
            : Arrays.stream(sizes).reduce(1, (a, b) -> Checks.product(a, b, "the range"));
    for (int index = 0; index < terms.size(); index++) {
      if (terms.get(index).role() == Role.ELEMENT) {
        long own = launch.region(index).bytes / stride(index);
        if (first < 0 && sizes == null) {
          first = index;
          length = own;
        } else if (own != length) {
          throw refusal(
              index,
              "it has %s, and %s has %s; make them equally long, or mark one @Whole"
                  .formatted(
                      Checks.count(own, "element"),
                      first < 0 ? "the range" : "'" + terms.get(first).name() + "'",
                      length));
        }
        checkAgainstOthers(launch, index);
      }
    }
    return length;
  }

  private void checkAgainstOthers(Launch launch, int index) {
    for (int other = 0; other < terms.size(); other++) {
      Term term = terms.get(other);
      if (term.role() == Role.WHOLE
          && launch.isWritten(index)
          && launch.argument(other).equals(launch.argument(index))) {
        throw refusal(
            index,
            "it is also '"
                + term.name()
                + "', and is written, so elements would race; pass a copy");
      }
      if (rivals.get(index).contains(term.name())
          && launch.argument(other) instanceof Argument.Memory
          && launch.argument(other).equals(launch.argument(index))) {
        throw refusal(
            index,
            "it is also '%s', which the text writes too, or uses after writing this; pass a copy"
                .formatted(term.name()));
      }
      if (other < index
          && term.role() == Role.ELEMENT
          && term.rank() > 1
          && term.rank() == terms.get(index).rank()
          && !Arrays.equals(shape(launch, other), shape(launch, index))) {
        throw refusal(
            index,
            "its shape is %s, and that of '%s' is %s; make them equal"
                .formatted(
                    Arrays.toString(shape(launch, index)),
                    term.name(),
                    Arrays.toString(shape(launch, other))));
      }
    }
  }

  private long[] rowsShape(Launch launch) {
    int index = 0;
    while (terms.get(index).role() != Role.ELEMENT || terms.get(index).rank() != resultRank) {
      index++;
    }
    return shape(launch, index);
  }

  private long[] shape(Launch launch, int argument) {
    return launch.region(argument).shape(stride(argument));
  }

  private IllegalArgumentException refusal(int argument, String fault) {
    return new IllegalArgumentException(callee.about(argument, fault));
  }
}
