package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Expression.Role;
import io.kernelbind.internal.binding.Expression.Term;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Argument;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Completes a call of an expression as {@link ExpressionText} lays down. Immutable. */
final class Tiling implements Consumer<Launch> {
  private final List<Term> terms;
  private final int resultRank;
  private final boolean mayBeEmpty;
  private final Callee callee;
  private final @Nullable ResultHandler result;

  /** The index of the kernel that ends a reduction, or -1. */
  private final int epilogue;

  private final Unwrapper api;

  Tiling(
      Expression expression,
      Callee callee,
      @Nullable ResultHandler result,
      int epilogue,
      Unwrapper api) {
    this.terms = List.copyOf(expression.terms);
    this.resultRank = expression.resultRank;
    this.mayBeEmpty = expression.by == null || expression.isSum();
    this.callee = callee;
    this.result = result;
    this.epilogue = epilogue;
    this.api = api;
  }

  @Override
  public void accept(Launch launch) {
    long length = length(launch);
    if (length == 0 && !mayBeEmpty) {
      throw invalid(
          "%s: the arrays are empty, and only a sum has a value for that; check the length first",
          callee.where());
    }
    int tile = epilogue < 0 ? ExpressionText.EACH_TILE : ExpressionText.REDUCE_TILE;
    long tiles = (length + tile - 1) / tile;
    launch.setRange(
        api.range(
            new long[] {tiles * launch.session.describe(callee.kernel()).requiredLocal()[0]}));
    if (result != null) {
      result.add(launch, resultRank > 1 ? rowsShape(launch) : new long[] {length});
    }
    if (epilogue >= 0) {
      launch.reduceInto(epilogue, tiles, stride(terms.size()));
    }
    int given = launch.argumentCount();
    launch.add(new Argument.Scalar(length, Long.BYTES));
    for (int index = 0; index < given; index++) {
      if (index == terms.size() || terms.get(index).role() == Role.ELEMENT) {
        launch.add(new Argument.Shift(((Argument.Memory) launch.argument(index)).operand()));
        launch.splitting().markTiled(index, tiles, tile);
      }
    }
  }

  private long stride(int argument) {
    return callee.signature().parameters().get(argument).type().size();
  }

  /** The number of elements, which every array but a whole one must have. */
  private long length(Launch launch) {
    int first = -1;
    long length = 0;
    for (int index = 0; index < terms.size(); index++) {
      if (terms.get(index).role() == Role.ELEMENT) {
        long own = launch.region(index).bytes / stride(index);
        if (first < 0) {
          first = index;
          length = own;
        } else if (own != length) {
          throw refusal(
              index,
              "it has %s, and '%s' has %s; make them equally long, or mark one @Whole"
                  .formatted(Checks.count(own, "element"), terms.get(first).name(), length));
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
