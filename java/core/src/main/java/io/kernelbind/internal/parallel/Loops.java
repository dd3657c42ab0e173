package io.kernelbind.internal.parallel;

import io.kernelbind.IntBiConsumer;
import io.kernelbind.IntTriConsumer;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.internal.translation.MayTile;
import io.kernelbind.internal.translation.OwnRange;
import java.util.function.BinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;

/** The kernels that run a user's lambdas. They are translated anew for each one's class. */
public final class Loops {
  /** The items of a GPU's work-group that sums one tile. */
  static final int LANES = 256;

  private Loops() {}

  @KernelMethod
  @OwnRange
  @MayTile
  static void each1(IntConsumer body, int width) {
    int x = Item.globalId(0);
    if (x < width) {
      body.accept(x);
    }
  }

  @KernelMethod
  @OwnRange
  static void each2(IntBiConsumer body, int width, int height) {
    int x = Item.globalId(0);
    int y = Item.globalId(1);
    if (x < width && y < height) {
      body.accept(x, y);
    }
  }

  @KernelMethod
  @OwnRange
  static void each3(IntTriConsumer body, int width, int height, int depth) {
    int x = Item.globalId(0);
    int y = Item.globalId(1);
    int z = Item.globalId(2);
    if (x < width && y < height && z < depth) {
      body.accept(x, y, z);
    }
  }

  @KernelMethod
  @MayTile
  static void run(Runnable body, int width) {
    body.run();
  }

  /**
   * Each tile is one step of the second dimension, and its size is a power of two. Its lanes take
   * its values in turn. With no test in it, a driver unrolls that loop, and has several loads under
   * way at once. The minimum changes no index, but shows the guard where they end.
   */
  @KernelMethod
  @OwnRange
  static void sum(IntToDoubleFunction value, int count, int tile, double[] sums) {
    int lanes = Item.globalSize(0);
    int lane = Item.globalId(0);
    int first = Item.globalId(1) * tile;
    int turns = (Math.min(tile, count - first) + (LANES - 1 - lane)) / LANES;
    double sum = 0;
    for (int turn = 0; turn < turns; turn++) {
      sum += value.applyAsDouble(Math.min(first + turn * LANES + lane, count - 1));
    }
    double[] all = Item.local(double[].class, LANES);
    all[lane] = sum;
    for (int half = lanes / 2; half > 0; half /= 2) {
      Item.barrier();
      if (lane < half) {
        all[lane] += all[lane + half];
      }
    }
    if (lane == 0) {
      sums[Item.globalId(1)] = all[0];
    }
  }

  @KernelMethod
  @OwnRange
  static void sumLong(IntToLongFunction value, int count, int tile, long[] sums) {
    int lanes = Item.globalSize(0);
    int lane = Item.globalId(0);
    int first = Item.globalId(1) * tile;
    int turns = (Math.min(tile, count - first) + (LANES - 1 - lane)) / LANES;
    long sum = 0;
    for (int turn = 0; turn < turns; turn++) {
      sum += value.applyAsLong(Math.min(first + turn * LANES + lane, count - 1));
    }
    long[] all = Item.local(long[].class, LANES);
    all[lane] = sum;
    for (int half = lanes / 2; half > 0; half /= 2) {
      Item.barrier();
      if (lane < half) {
        all[lane] += all[lane + half];
      }
    }
    if (lane == 0) {
      sums[Item.globalId(1)] = all[0];
    }
  }

  /** For a CPU, each item takes its values in a row. */
  @KernelMethod
  @OwnRange
  static void sumInRuns(IntToDoubleFunction value, int count, int run, double[] sums) {
    sums[Item.globalId(0)] = sumOfRun(value, Item.globalId(0) * run, run, count);
  }

  static double sumOfRun(IntToDoubleFunction value, int first, int run, int count) {
    double sum = 0;
    for (int step = 0; step < run; step++) {
      int index = first + step;
      if (index >= 0 && index < count) {
        sum += value.applyAsDouble(index);
      }
    }
    return sum;
  }

  @KernelMethod
  @OwnRange
  static void sumLongInRuns(IntToLongFunction value, int count, int run, long[] sums) {
    sums[Item.globalId(0)] = longSumOfRun(value, Item.globalId(0) * run, run, count);
  }

  static long longSumOfRun(IntToLongFunction value, int first, int run, int count) {
    long sum = 0;
    for (int step = 0; step < run; step++) {
      int index = first + step;
      if (index >= 0 && index < count) {
        sum += value.applyAsLong(index);
      }
    }
    return sum;
  }

  /** Each item combines a run of values, in order. */
  @KernelMethod
  @OwnRange
  static void fold(
      IntFunction<Object> value, BinaryOperator<Object> combine, int count, int run, Object folds) {
    int item = Item.globalId(0);
    int first = item * run;
    if (first >= 0 && first < count) {
      store(folds, item, foldRun(value, combine, first, run, count));
    }
  }

  static Object foldRun(
      IntFunction<Object> value, BinaryOperator<Object> combine, int first, int run, int count) {
    Object folded = value.apply(first);
    for (int step = 1; step < run; step++) {
      int index = first + step;
      if (index >= 0 && index < count) {
        folded = combine.apply(folded, value.apply(index));
      }
    }
    return folded;
  }

  static void store(Object array, int index, Object value) {
    if (array instanceof double[] doubles) {
      doubles[index] = (Double) value;
    } else if (array instanceof float[] floats) {
      floats[index] = (Float) value;
    } else if (array instanceof long[] longs) {
      longs[index] = (Long) value;
    } else if (array instanceof int[] ints) {
      ints[index] = (Integer) value;
    } else if (array instanceof short[] shorts) {
      shorts[index] = (Short) value;
    } else if (array instanceof char[] chars) {
      chars[index] = (Character) value;
    } else if (array instanceof byte[] bytes) {
      bytes[index] = (Byte) value;
    } else if (array instanceof boolean[] flags) {
      flags[index] = (Boolean) value;
    } else {
      ((Object[]) array)[index] = value;
    }
  }

  /** How many values one item combines, so that there are at most so many items. */
  static int runLength(int count, int items) {
    return Math.max(1, share(count, items));
  }

  static int share(int count, int parts) {
    return (int) (((long) count + parts - 1) / parts);
  }
}
