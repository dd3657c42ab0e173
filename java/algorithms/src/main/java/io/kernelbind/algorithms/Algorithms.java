package io.kernelbind.algorithms;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import java.util.EnumSet;
import java.util.Set;

/**
 * Parallel algorithms on one device. Any thread may call them, inside a batch too.
 *
 * <pre>{@code
 * try (Algorithms algorithms = Algorithms.on(device)) {
 *   algorithms.sort(keys, values);
 *   float[] small = algorithms.filter(x, "x -> x < 0.5f");
 * }
 * }</pre>
 *
 * <p>An array is an {@code int[]}, {@code long[]}, {@code float[]} or {@code double[]}, or a {@link
 * DeviceArray} of one, which stays on the device. Order is that of {@link java.util.Arrays#sort}:
 * -0.0 is less than 0.0, and NaN is greatest. The same input on the same device gives the same
 * bits.
 */
public final class Algorithms implements AutoCloseable {
  private static final Set<Element> NUMBERS = EnumSet.range(Element.INT, Element.DOUBLE);

  private final Programs programs;
  private final Reductions reductions;
  private final Scans scans;
  private final Sorts sorts;
  private final Histograms histograms;
  private final Selections selections;

  /** A scan of {@code onePassFrom} elements or more has work-groups wait for each other. */
  Algorithms(Device device, Shape shape, long onePassFrom) {
    programs = new Programs(device, shape);
    reductions = new Reductions(programs);
    scans = new Scans(programs, onePassFrom);
    sorts = new Sorts(programs);
    histograms = new Histograms(programs);
    selections = new Selections(programs, histograms, sorts);
  }

  /** The algorithms for a device. Each kernel is built when it is first used. */
  public static Algorithms on(Device device) {
    if (device == null) {
      throw new IllegalArgumentException("Algorithms.on: the device is null");
    }
    Shape shape = Shape.of(device);
    // OpenCL does not promise that a group which waits lets others run, but NVIDIA does. A second
    // pass over a short array is cheap, since it is still in the cache.
    return new Algorithms(device, shape, shape == Shape.NVIDIA ? 1 << 22 : Long.MAX_VALUE);
  }

  /** The sum: a {@code Long} for ints and longs, and else a {@code Float} or a {@code Double}. */
  public Number sum(DeviceArray<?> x) {
    return reductions.sum(operand("sum", x));
  }

  /** The sum, which cannot overflow. */
  public long sum(int[] x) {
    return reductions.sum(operand("sum", x)).longValue();
  }

  /** The sum, which wraps as Java's does. */
  public long sum(long[] x) {
    return reductions.sum(operand("sum", x)).longValue();
  }

  /** The sum, which is 0 for no elements. */
  public float sum(float[] x) {
    return reductions.sum(operand("sum", x)).floatValue();
  }

  /** The sum, which is 0 for no elements. */
  public double sum(double[] x) {
    return reductions.sum(operand("sum", x)).doubleValue();
  }

  /** The least element, boxed. An empty array is refused. */
  public Number min(DeviceArray<?> x) {
    return reductions.extreme(operand("min", x), false);
  }

  /** The least element. */
  public int min(int[] x) {
    return reductions.extreme(operand("min", x), false).intValue();
  }

  /** The least element. */
  public long min(long[] x) {
    return reductions.extreme(operand("min", x), false).longValue();
  }

  /** The least element. */
  public float min(float[] x) {
    return reductions.extreme(operand("min", x), false).floatValue();
  }

  /** The least element. */
  public double min(double[] x) {
    return reductions.extreme(operand("min", x), false).doubleValue();
  }

  /** The greatest element, boxed. An empty array is refused. */
  public Number max(DeviceArray<?> x) {
    return reductions.extreme(operand("max", x), true);
  }

  /** The greatest element. */
  public int max(int[] x) {
    return reductions.extreme(operand("max", x), true).intValue();
  }

  /** The greatest element. */
  public long max(long[] x) {
    return reductions.extreme(operand("max", x), true).longValue();
  }

  /** The greatest element. */
  public float max(float[] x) {
    return reductions.extreme(operand("max", x), true).floatValue();
  }

  /** The greatest element. */
  public double max(double[] x) {
    return reductions.extreme(operand("max", x), true).doubleValue();
  }

  /** The first index of an array's least element. */
  public long argMin(Object x) {
    return reductions.indexOfExtreme(operand("argMin", x), false);
  }

  /** The first index of an array's greatest element. */
  public long argMax(Object x) {
    return reductions.indexOfExtreme(operand("argMax", x), true);
  }

  /**
   * Replaces each element of an array by the sum of those up to it. Integers wrap. Each sum of
   * floats or doubles is rounded on its own, so sums of positive numbers may fall back by a
   * rounding error.
   */
  public void inclusiveScan(Object x) {
    scans.scan(whole(operand("inclusiveScan", x)), false);
  }

  /** Replaces each element of an array by the sum of those before it, as {@link #inclusiveScan}. */
  public void exclusiveScan(Object x) {
    scans.scan(whole(operand("exclusiveScan", x)), true);
  }

  /** Sorts an array in place. That takes as much device memory again. */
  public void sort(Object keys) {
    Operand only = operand("sort", "keys", keys, NUMBERS);
    requireRoom(only, 2 * only.bytes());
    sorts.sort(only, null);
  }

  /**
   * Sorts keys in place, and moves each value with its key. Equal keys stay in their order. The two
   * arrays may differ in type, and must not overlap.
   */
  public void sort(Object keys, Object values) {
    Operand first = operand("sort", "keys", keys, NUMBERS);
    Operand second = operand("sort", "values", values, NUMBERS);
    if (keys == values) {
      throw second.invalid("is the array of the keys; sort(keys) sorts that alone");
    }
    if (first.length() != second.length()) {
      throw second.invalid("has " + second.length() + " elements, and keys has " + first.length());
    }
    requireRoom(first, 2 * (first.bytes() + second.bytes()));
    sorts.sort(first, second);
  }

  /**
   * The elements that pass a test, in order, in a new array that the caller disposes of.
   *
   * @param predicate a name for the element, {@code ->}, and an expression or a block of OpenCL C,
   *     in which the {@code long} {@code index} is its position. Each new text is a new program to
   *     build.
   * @throws IllegalArgumentException if the expression does not build
   */
  public <A> DeviceArray<A> filter(DeviceArray<A> x, String predicate) {
    return like(x, selections.filter(whole(operand("filter", x)), predicate));
  }

  /** As {@link #filter(DeviceArray, String)}, for a Java array. */
  public <A> A filter(A x, String predicate) {
    return like(x, selections.filter(whole(operand("filter", x)), predicate));
  }

  /**
   * The {@code k} greatest elements, greatest first, in a new array that the caller disposes of.
   */
  public <A> DeviceArray<A> topK(DeviceArray<A> x, int k) {
    return like(x, selections.topK(whole(operand("topK", x)), k));
  }

  /** As {@link #topK(DeviceArray, int)}, for a Java array. */
  public <A> A topK(A x, int k) {
    return like(x, selections.topK(whole(operand("topK", x)), k));
  }

  /** How often each value, from 0 to 255, is in a {@code byte[]} or a device array of bytes. */
  public long[] histogram(Object bytes) {
    return histograms.even(
        whole(operand("histogram", "bytes", bytes, Set.of(Element.BYTE))), 256, 0, 256);
  }

  /**
   * Counts an array's elements in up to 2<sup>20</sup> bins of equal width, which reach from {@code
   * from} to just below {@code to}. Other elements are not counted. Bytes count as 0 to 255.
   */
  public long[] histogram(Object x, int bins, long from, long to) {
    return histograms.even(countable(x), bins, from, to);
  }

  /**
   * The same. The edges are not rounded, and an element on one counts in the bin above. Bounds for
   * integers must be whole.
   */
  public long[] histogram(Object x, int bins, double from, double to) {
    return histograms.even(countable(x), bins, from, to);
  }

  /**
   * Fills an array with the {@linkplain Philox stream} that a seed names: floats and doubles from 0
   * to just below 1, and integers of any value.
   */
  public void fillUniform(Object x, long seed) {
    RandomFills.fill(programs, whole(operand("fillUniform", x)), seed, false);
  }

  /** Fills an array of floats or doubles with normal numbers of mean 0 and deviation 1. */
  public void fillNormal(Object x, long seed) {
    RandomFills.fill(
        programs,
        whole(operand("fillNormal", "x", x, EnumSet.of(Element.FLOAT, Element.DOUBLE))),
        seed,
        true);
  }

  /**
   * Releases the kernels, each as soon as no call uses it. Any thread may call it, any number of
   * times.
   */
  public void dispose() {
    programs.close();
  }

  /** The same as {@link #dispose}. */
  @Override
  public void close() {
    dispose();
  }

  private Operand operand(String method, Object x) {
    return operand(method, "x", x, NUMBERS);
  }

  private Operand operand(String method, String parameter, Object array, Set<Element> allowed) {
    programs.checkOpen();
    return Operand.of(method, parameter, array, allowed);
  }

  /** Refuses a Java array that could never be on the device all at once. */
  private Operand whole(Operand x) {
    if (!(x.array() instanceof DeviceArray)) {
      requireRoom(x, x.bytes());
    }
    return x;
  }

  private void requireRoom(Operand x, long bytes) {
    long budget = programs.device.memoryBudget();
    if (bytes > budget) {
      throw x.invalid(
          "needs %s bytes of the device's memory, and the budget is %s; only sum, min, max, argMin and argMax take more than fits"
              .formatted(bytes, budget));
    }
  }

  private Operand countable(Object x) {
    return whole(operand("histogram", "x", x, EnumSet.allOf(Element.class)));
  }

  @SuppressWarnings(
      "unchecked") // A result has the elements of its input, and lies where that does.
  private static <A> A like(A unusedInput, Object result) {
    return (A) result;
  }
}
