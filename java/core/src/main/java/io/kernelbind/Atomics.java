package io.kernelbind;

import io.kernelbind.internal.call.Turns;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ConcurrentModificationException;

/**
 * Changes an element of an array in one step, so that many items or threads can share it. It works
 * in a kernel, on local arrays too, and on the JVM.
 *
 * <p>A device works on a copy, so calls from several threads take turns on the array. Used on the
 * JVM during such a turn, it throws {@link ConcurrentModificationException}.
 */
public final class Atomics {
  // min and max read an element by exchanging a value for itself. OpenCL C 1.2 has no atomic load.
  private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
  private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
  private static final VarHandle FLOATS = MethodHandles.arrayElementVarHandle(float[].class);
  private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);

  private Atomics() {}

  /** Adds to an element, and returns what it was. */
  public static int add(int[] array, int index, int value) {
    int old = (int) INTS.getAndAdd(array, index, value);
    changed(array);
    return old;
  }

  /** Keeps the smaller of an element and a value, and returns what the element was. */
  public static int min(int[] array, int index, int value) {
    while (true) {
      int old = (int) INTS.compareAndExchange(array, index, value, value);
      int best = Math.min(old, value);
      if (best == old || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Keeps the larger of an element and a value, and returns what the element was. */
  public static int max(int[] array, int index, int value) {
    while (true) {
      int old = (int) INTS.compareAndExchange(array, index, value, value);
      int best = Math.max(old, value);
      if (best == old || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Sets an element if it has the expected value, and says whether it had. */
  public static boolean compareAndSet(int[] array, int index, int expected, int value) {
    boolean isSet = INTS.compareAndSet(array, index, expected, value);
    changed(array);
    return isSet;
  }

  /** Adds to an element, and returns what it was. */
  public static long add(long[] array, int index, long value) {
    long old = (long) LONGS.getAndAdd(array, index, value);
    changed(array);
    return old;
  }

  /** Keeps the smaller of an element and a value, and returns what the element was. */
  public static long min(long[] array, int index, long value) {
    while (true) {
      long old = (long) LONGS.compareAndExchange(array, index, value, value);
      long best = Math.min(old, value);
      if (best == old || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Keeps the larger of an element and a value, and returns what the element was. */
  public static long max(long[] array, int index, long value) {
    while (true) {
      long old = (long) LONGS.compareAndExchange(array, index, value, value);
      long best = Math.max(old, value);
      if (best == old || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Sets an element if it has the expected value, and says whether it had. */
  public static boolean compareAndSet(long[] array, int index, long expected, long value) {
    boolean isSet = LONGS.compareAndSet(array, index, expected, value);
    changed(array);
    return isSet;
  }

  /** Adds to an element, and returns what it was. */
  public static float add(float[] array, int index, float value) {
    float old = (float) FLOATS.getAndAdd(array, index, value);
    changed(array);
    return old;
  }

  /** Keeps the smaller of an element and a value, and returns what the element was. */
  public static float min(float[] array, int index, float value) {
    while (true) {
      float old = (float) FLOATS.compareAndExchange(array, index, value, value);
      float best = Math.min(old, value);
      if (Float.floatToRawIntBits(best) == Float.floatToRawIntBits(old)
          || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Keeps the larger of an element and a value, and returns what the element was. */
  public static float max(float[] array, int index, float value) {
    while (true) {
      float old = (float) FLOATS.compareAndExchange(array, index, value, value);
      float best = Math.max(old, value);
      if (Float.floatToRawIntBits(best) == Float.floatToRawIntBits(old)
          || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Sets an element if it has the expected bits, and says whether it had. */
  public static boolean compareAndSet(float[] array, int index, float expected, float value) {
    boolean isSet = FLOATS.compareAndSet(array, index, expected, value);
    changed(array);
    return isSet;
  }

  /** Adds to an element, and returns what it was. */
  public static double add(double[] array, int index, double value) {
    double old = (double) DOUBLES.getAndAdd(array, index, value);
    changed(array);
    return old;
  }

  /** Keeps the smaller of an element and a value, and returns what the element was. */
  public static double min(double[] array, int index, double value) {
    while (true) {
      double old = (double) DOUBLES.compareAndExchange(array, index, value, value);
      double best = Math.min(old, value);
      if (Double.doubleToRawLongBits(best) == Double.doubleToRawLongBits(old)
          || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Keeps the larger of an element and a value, and returns what the element was. */
  public static double max(double[] array, int index, double value) {
    while (true) {
      double old = (double) DOUBLES.compareAndExchange(array, index, value, value);
      double best = Math.max(old, value);
      if (Double.doubleToRawLongBits(best) == Double.doubleToRawLongBits(old)
          || compareAndSet(array, index, old, best)) {
        return old;
      }
    }
  }

  /** Sets an element if it has the expected bits, and says whether it had. */
  public static boolean compareAndSet(double[] array, int index, double expected, double value) {
    boolean isSet = DOUBLES.compareAndSet(array, index, expected, value);
    changed(array);
    return isSet;
  }

  private static void changed(Object array) {
    if (!Item.isOnDevice() && Turns.isTaken(array)) {
      throw new ConcurrentModificationException(
          "A device is changing its copy of this array, which would undo this change; give each"
              + " side an array of its own, or share an AtomicIntegerArray or an AtomicLongArray");
    }
  }
}
