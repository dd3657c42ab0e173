package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Changes;
import io.kernelbind.internal.Checks;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An array of arrays, such as a {@code float[][]}, as one row-major block. */
public final class Rows implements Region.Contents {
  final List<Region> regions = new ArrayList<>();

  /** From the rows' length outwards. */
  private final long[] lengths;

  private long rowBytes;
  private @Nullable Set<Object> arrays;

  private Rows(int rank) {
    lengths = new long[rank];
    Arrays.fill(lengths, -1);
  }

  /** How many dimensions an array type has. */
  public static int rank(Class<?> type) {
    return type.isArray() ? 1 + rank(type.getComponentType()) : 0;
  }

  /** The type of the innermost arrays. */
  public static Class<?> rowType(Class<?> type) {
    return rank(type) > 1 ? rowType(type.getComponentType()) : type;
  }

  /**
   * Whether it is an array of primitives, or of rows of those that are distinct and equally long.
   */
  public static boolean isBlock(Object array) {
    if (!array.getClass().isArray() || Element.ofArray(rowType(array.getClass())) == null) {
      return false;
    }
    try {
      return !(array instanceof Object[]) || region(array, Region::of, true).isInJava();
    } catch (IllegalArgumentException ragged) {
      return false;
    }
  }

  /** {@code ofRow} gives the region of an innermost array. */
  public static Region region(Object array, Function<Object, Region> ofRow, boolean written) {
    var rows = new Rows(rank(array.getClass()));
    rows.add(array, rows.lengths.length - 1, ofRow);
    if (written && rows.rowBytes > 0 && rows.arrays().size() < rows.regions.size()) {
      throw invalid("it holds one row twice, and is written; give each row an array of its own");
    }
    Element element = Element.ofArray(rowType(array.getClass()));
    Region.Path path = element == null ? Region.Path.COPY : Region.Path.INDIRECT;
    return new Region(
        path,
        array,
        0,
        rows.rowBytes * rows.regions.size(),
        element == null ? Element.BYTE : element,
        rows);
  }

  private void add(@Nullable Object array, int level, Function<Object, Region> ofRow) {
    if (array == null) {
      throw invalid("row %s is null; give it an array", regions.size());
    }
    int length = Array.getLength(array);
    if (lengths[level] >= 0 && lengths[level] != length) {
      throw invalid(
          "it is ragged: at row %s an array has %s, where the first has %s; make them equally long",
          regions.size(), Checks.count(length, "element"), lengths[level]);
    }
    lengths[level] = length;
    if (level == 0) {
      Region row = ofRow.apply(array);
      rowBytes = row.bytes;
      regions.add(row);
      return;
    }
    for (Object inner : (Object[]) array) {
      add(inner, level - 1, ofRow);
    }
  }

  long[] shape(long stride) {
    if (rowBytes % stride != 0) {
      throw invalid(
          "a row has %s, which is no whole number of elements of %s",
          Checks.count(rowBytes, "byte"), stride);
    }
    long[] shape = Arrays.stream(lengths).map(length -> Math.max(0, length)).toArray();
    shape[0] = rowBytes / stride;
    return shape;
  }

  boolean overlaps(Region other) {
    return other.bytes > 0 && arrays().contains(other.base);
  }

  private synchronized Set<Object> arrays() {
    if (arrays == null) {
      Set<Object> all = Collections.newSetFromMap(new IdentityHashMap<>());
      regions.forEach(row -> all.add(row.base));
      arrays = all;
    }
    return arrays;
  }

  @Override
  public void move(long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward) {
    for (long at = offset; window.hasRemaining(); ) {
      Region row = regions.get((int) (at / rowBytes));
      int bytes = (int) Math.min(window.remaining(), rowBytes - at % rowBytes);
      int position = window.position();
      if (before != null) {
        Changes.apply(
            row.base, at % rowBytes, window.slice(position, bytes), before.slice(position, bytes));
      } else {
        int size = row.element.bytes;
        Buffers.move(row.base, (int) (at % rowBytes / size), bytes / size, window, inward);
      }
      window.position(position + bytes);
      at += bytes;
    }
  }

  @Override
  public void copyTo(Object block) {
    int at = 0;
    for (Region row : regions) {
      Object copy = row.copy();
      System.arraycopy(copy, 0, block, at, Array.getLength(copy));
      at += Array.getLength(copy);
    }
  }

  @Override
  public Runnable prepareCopyFrom(Object block) {
    var deliveries = new ArrayList<Runnable>();
    for (Region row : regions) {
      Object copy = row.element.newArray(rowBytes);
      int length = Array.getLength(copy);
      System.arraycopy(block, deliveries.size() * length, copy, 0, length);
      deliveries.add(
          row.path == Region.Path.ARRAY
              ? () -> System.arraycopy(copy, 0, row.base, 0, length)
              : row.prepareCopyFrom(copy));
    }
    return () -> deliveries.forEach(Runnable::run);
  }

  @Override
  public boolean encodesLike(Region.Contents other) {
    return other instanceof Rows that && regions.equals(that.regions);
  }
}
