package io.kernelbind.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Gives an array only what a kernel has changed, since other threads may be writing the rest. */
public final class Changes {
  private Changes() {}

  /**
   * Writes the elements in which two windows differ. Those stand for the bytes of an array of
   * primitives from {@code offset} on.
   */
  public static void apply(Object array, long offset, ByteBuffer now, ByteBuffer before) {
    now.order(ByteOrder.nativeOrder());
    before.order(ByteOrder.nativeOrder());
    int size = elementBytes(array);
    for (int at = 0, index = (int) (offset / size); at < now.limit(); at += size, index++) {
      long bits = bits(now, at, size);
      if (bits != bits(before, at, size)) {
        store(array, index, bits);
      }
    }
  }

  private static int elementBytes(Object array) {
    if (array instanceof long[] || array instanceof double[]) {
      return 8;
    }
    if (array instanceof int[] || array instanceof float[]) {
      return 4;
    }
    return array instanceof short[] || array instanceof char[] ? 2 : 1;
  }

  private static long bits(ByteBuffer window, int at, int size) {
    return switch (size) {
      case 8 -> window.getLong(at);
      case 4 -> window.getInt(at);
      case 2 -> window.getShort(at);
      default -> window.get(at);
    };
  }

  private static void store(Object array, int index, long bits) {
    if (array instanceof float[] floats) {
      floats[index] = Float.intBitsToFloat((int) bits);
    } else if (array instanceof int[] ints) {
      ints[index] = (int) bits;
    } else if (array instanceof double[] doubles) {
      doubles[index] = Double.longBitsToDouble(bits);
    } else if (array instanceof long[] longs) {
      longs[index] = bits;
    } else if (array instanceof short[] shorts) {
      shorts[index] = (short) bits;
    } else if (array instanceof char[] chars) {
      chars[index] = (char) bits;
    } else if (array instanceof byte[] bytes) {
      bytes[index] = (byte) bits;
    } else {
      ((boolean[]) array)[index] = bits != 0;
    }
  }
}
