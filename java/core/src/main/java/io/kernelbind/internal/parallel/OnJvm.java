package io.kernelbind.internal.parallel;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.IntBiConsumer;
import io.kernelbind.IntTriConsumer;
import io.kernelbind.Limits;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.JvmItem;
import io.kernelbind.internal.call.JavaLaunch;
import io.kernelbind.internal.jni.Protocol;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs lambdas as plain Java, on the threads of parallel streams. */
public final class OnJvm implements Runner {
  private static final int[] ONES = {1, 1, 1};

  /** As on a typical GPU. */
  private static final int LARGEST_GROUP = 1024;

  private static final int PARTS = 16 * Runtime.getRuntime().availableProcessors();

  /** Some of the work. */
  private interface Part {
    void run(long from, long to);
  }

  /** What a part throws is thrown as it is, and no further part is begun. */
  private static void inParts(long count, Part part) {
    var failure = new AtomicReference<@Nullable Throwable>();
    int parts = (int) Math.min(count, PARTS);
    IntStream.range(0, parts)
        .parallel()
        .forEach(
            index -> {
              try {
                if (failure.get() == null) {
                  part.run(count * index / parts, count * (index + 1) / parts);
                }
              } catch (Throwable e) {
                failure.compareAndSet(null, e);
              }
            });
    OnJvm.<RuntimeException>raise(failure.get());
  }

  @SuppressWarnings("unchecked") // An item has thrown it, whether or not it is checked.
  private static <T extends Throwable> void raise(@Nullable Throwable thrown) throws T {
    if (thrown != null) {
      throw (T) thrown;
    }
  }

  @Override
  public void loop(Object body, int... sizes) {
    int[] size = ONES.clone();
    System.arraycopy(sizes, 0, size, 0, sizes.length);
    long rows = (long) size[1] * size[2];
    inParts(
        Checks.product(size[0], rows, "the range"),
        (from, to) -> {
          for (long at = from; at < to; ) {
            int start = (int) (at % size[0]);
            int end = (int) Math.min(size[0], start + to - at);
            row(
                body,
                sizes.length,
                start,
                end,
                (int) (at / size[0] % size[1]),
                (int) (at / size[0] / size[1]));
            at += end - start;
          }
        });
  }

  private static void row(Object body, int dimensions, int start, int end, int y, int z) {
    for (int x = start; dimensions == 1 && x < end; x++) {
      ((IntConsumer) body).accept(x);
    }
    for (int x = start; dimensions == 2 && x < end; x++) {
      ((IntBiConsumer) body).accept(x, y);
    }
    for (int x = start; dimensions == 3 && x < end; x++) {
      ((IntTriConsumer) body).accept(x, y, z);
    }
  }

  @Override
  public Limits limits(Runnable body) {
    return new Limits(LARGEST_GROUP, 1, 0, 0);
  }

  @Override
  public void run(Protocol.Range range, Runnable body, JavaLaunch.@Nullable Keeper keeper) {
    long[] given = range.local() != null ? range.local() : new long[] {1, 1, 1};
    int[] local = new int[3];
    int[] size = new int[3];
    int[] offset = new int[3];
    long groups = 1;
    if (Arrays.stream(given).asDoubleStream().reduce(1, (a, b) -> a * b) > LARGEST_GROUP) {
      throw invalid(
          "Parallel: the local size %s is larger than the %s items that the JVM runs",
          Arrays.toString(given), LARGEST_GROUP);
    }
    for (int dimension = 0; dimension < 3; dimension++) {
      long global = range.global()[dimension];
      if (global > Integer.MAX_VALUE - given[dimension] - range.offset()[dimension]) {
        throw invalid("Parallel: the range has ids that no int holds; make several calls");
      }
      if (global % given[dimension] != 0 && !range.roundedUp()) {
        throw invalid(
            "Parallel: the global size %s is no multiple of the local size %s; change one, or use"
                + " roundedUp()",
            global, given[dimension]);
      }
      local[dimension] = (int) given[dimension];
      size[dimension] = Loops.share((int) global, local[dimension]) * local[dimension];
      offset[dimension] = (int) range.offset()[dimension];
      groups = Checks.product(groups, size[dimension] / local[dimension], "the range");
    }
    inParts(
        groups,
        (from, to) -> {
          var item = new JvmItem(offset, size, local);
          item.run(() -> runGroups(item, from, to, body));
        });
  }

  private static void runGroups(JvmItem item, long from, long to, Runnable body) {
    for (long group = from; group < to; group++) {
      long rest = group;
      for (int dimension = 0; dimension < 3; dimension++) {
        int count = item.size[dimension] / item.localSize[dimension];
        item.id[dimension] =
            item.offset[dimension] + (int) (rest % count) * item.localSize[dimension];
        rest /= count;
      }
      OnJvm.<RuntimeException>raise(new WorkGroup(item, body).run());
    }
  }

  /** In the order of a CPU device. */
  @Override
  public Object sums(int count, Object value, boolean isLong) {
    int run = Loops.runLength(count, OnDevice.CPU_FOLDS);
    int runs = Loops.share(count, run);
    Object sums = isLong ? new long[runs] : new double[runs];
    IntConsumer each =
        isLong
            ? item ->
                ((long[]) sums)[item] =
                    Loops.longSumOfRun((IntToLongFunction) value, item * run, run, count)
            : item ->
                ((double[]) sums)[item] =
                    Loops.sumOfRun((IntToDoubleFunction) value, item * run, run, count);
    loop(each, runs);
    return sums;
  }

  @Override
  @SuppressWarnings("unchecked") // The values are only passed from one function to the other.
  public Object folds(int count, Class<?> type, IntFunction<?> value, BinaryOperator<?> combine) {
    int run = Loops.runLength(count, OnDevice.CPU_FOLDS);
    Object folds = Array.newInstance(type, Loops.share(count, run));
    IntConsumer each =
        item ->
            Loops.store(
                folds,
                item,
                Loops.foldRun(
                    (IntFunction<Object>) value,
                    (BinaryOperator<Object>) combine,
                    item * run,
                    run,
                    count));
    loop(each, Array.getLength(folds));
    return folds;
  }
}
