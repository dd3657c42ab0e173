package io.kernelbind.internal.translation;

/**
 * What a kernel runs in place of those insides of the JDK that use recursion, threads, raw memory
 * or reflection. The compiler names this class, and copies each method for its arguments' classes.
 */
final class Substitutes {
  private Substitutes() {}

  /** A heap sort of primitives. */
  static void sort(Object array, int from, int to) {
    int length = to - from;
    for (int root = length / 2 - 1; root >= 0; root--) {
      sink(array, from, root, length);
    }
    for (int last = length - 1; last > 0; last--) {
      swap(array, from, from + last);
      sink(array, from, 0, last);
    }
  }

  static int mismatch(Object a, int aFrom, Object b, int bFrom, int length) {
    for (int i = 0; i < length; i++) {
      if (compare(a, aFrom + i, b, bFrom + i) != 0) {
        return i;
      }
    }
    return -1;
  }

  @SuppressWarnings("EnumOrdinal") // The constants are in that order.
  static boolean isAmong(Object key, Enum<?>[] all) {
    return key instanceof Enum<?> it && it.ordinal() < all.length && all[it.ordinal()] == it;
  }

  @SuppressWarnings("EnumOrdinal") // So are the bits.
  static boolean isIn(Object key, Enum<?>[] all, long bits) {
    return isAmong(key, all) && ((bits >> ((Enum<?>) key).ordinal()) & 1) != 0;
  }

  private static void sink(Object array, int from, int root, int length) {
    int at = root;
    while (at < length / 2) {
      int child = 2 * at + 1;
      if (child + 1 < length && compare(array, from + child, array, from + child + 1) < 0) {
        child++;
      }
      if (compare(array, from + at, array, from + child) >= 0) {
        return;
      }
      swap(array, from + at, from + child);
      at = child;
    }
  }

  /** The boxes' order has -0.0 before 0.0 and NaN last, as that of {@code Arrays} does. */
  @SuppressWarnings("unchecked") // Both arrays have the same class.
  private static int compare(Object a, int i, Object b, int j) {
    return ((Comparable<Object>) get(a, i)).compareTo(get(b, j));
  }

  private static void swap(Object array, int i, int j) {
    Object kept = get(array, i);
    set(array, i, get(array, j));
    set(array, j, kept);
  }

  /** The compiler makes a boxed element of this. */
  private static native Object get(Object array, int index);

  private static native void set(Object array, int index, Object boxed);
}
