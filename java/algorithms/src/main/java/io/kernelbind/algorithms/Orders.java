package io.kernelbind.algorithms;

import static io.kernelbind.algorithms.Kernels.NONE;

import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * All that rests on the order within each row. Short rows are merged in local memory, and long ones
 * are sorted or searched by their bytes.
 */
final class Orders {
  @Source(resource = "short-rows.cl")
  interface ShortRows extends Kernels {
    void sortRows(Range range, Object x, long all, int n, Object values);

    void pick(
        Range range,
        Object x,
        long all,
        int n,
        long flip,
        int k,
        Object ranks,
        Object values,
        Object indices);
  }

  @Source(resource = "moves.cl")
  interface Moves extends Kernels {
    void number(Range range, Object x, long all, long n, Object copy, Object indices);

    void atRanks(Range range, Object sorted, long all, long n, long k, long[] ranks, Object values);

    void fromFlippedKeys(Range range, Object keys, long all, Object values);
  }

  private static final int TILE = 2048;

  private final Programs programs;
  private final Sorts sorts;
  private final Searches searches;

  Orders(Programs programs) {
    this.programs = programs;
    this.sorts = new Sorts(programs);
    this.searches = new Searches(programs);
  }

  void sort(Operand keys, @Nullable Operand values) {
    if (values != null && keys.array().equals(values.requireAsLongAs(keys).array())) {
      throw values.invalid("is the array of the keys; sort(keys) sorts that alone");
    }
    long bytes = 2 * (keys.bytes() + (values == null ? 0 : values.bytes()));
    programs.requireRoom(keys, bytes);
    if (keys.row() < 2 || keys.length() == 0) {
      return;
    } else if (keys.row() > TILE) {
      programs.reserving(bytes, () -> sorts.sort(keys, values));
    } else {
      Object moved = values == null ? NONE : values.array();
      inShortRows(
          keys,
          values == null ? Element.INT : values.element(),
          it -> it.sortRows(tiles(keys), keys.array(), keys.length(), (int) keys.row(), moved));
    }
  }

  Object argSort(Operand x) {
    if (x.row() > TILE) {
      programs.requireRoom(x, bytesToSortIndices(x));
    }
    return result(
        x.requireIndexable(),
        Element.INT,
        x.length(),
        indices -> {
          if (x.row() <= TILE) {
            pick(x, 0, x.row(), NONE, NONE, indices);
          } else {
            withCopy(x, indices, copy -> sorts.sort(copy, x.beside(indices, Element.INT)));
          }
        });
  }

  Object topK(Operand x, int k) {
    return result(
        x,
        x.element(),
        x.rows() * checkK(x, k),
        values -> {
          if (Searches.areFew(x, k)) {
            searches.few(x, k, values, NONE);
          } else if (x.row() <= TILE) {
            pick(x, -1, k, NONE, values, NONE);
          } else {
            long all = values.length();
            try (var keys = programs.scratch(x.element().key(), all)) {
              searches.greatest(x, k, keys, NONE);
              sort(x.beside(keys, x.element().key()), null);
              move(x, it -> it.fromFlippedKeys(programs.items(all), keys, all, values));
            }
          }
        });
  }

  Object argTopK(Operand x, int k) {
    return result(
        x.requireIndexable(),
        Element.INT,
        x.rows() * checkK(x, k),
        indices -> {
          if (Searches.areFew(x, k)) {
            searches.few(x, k, NONE, indices);
          } else if (x.row() <= TILE) {
            pick(x, -1, k, NONE, NONE, indices);
          } else {
            try (var keys = programs.scratch(x.element().key(), indices.length())) {
              searches.greatest(x, k, keys, indices);
              sort(x.beside(keys, x.element().key()), x.beside(indices, Element.INT));
            }
          }
        });
  }

  Object quantiles(Operand x, double[] shares) {
    if (shares == null) {
      throw x.invalid("needs the shares of its quantiles, and they are null");
    }
    long[] ranks = DoubleStream.of(shares).mapToLong(share -> rank(x, share)).toArray();
    long all = x.rows() * ranks.length;
    return result(
        x,
        x.element(),
        all,
        values -> {
          if (x.row() <= TILE) {
            pick(x, 0, ranks.length, ranks, values, NONE);
          } else if (Searches.suit(x, ranks)) {
            searches.atRanks(x, ranks, values);
          } else {
            programs.requireRoom(x, 3 * x.bytes());
            withCopy(x, NONE, copy -> atRanksOnceSorted(copy, ranks, values));
          }
        });
  }

  /** The input, two copies of that, and two of its indices. No other way takes more. */
  private static long bytesToSortIndices(Operand x) {
    return 3 * x.bytes() + 2 * x.length() * Integer.BYTES;
  }

  private Object result(Operand x, Element element, long length, Consumer<DeviceArray<?>> calls) {
    return programs.reserving(
        bytesToSortIndices(x) + length * element.bytes,
        () -> Results.ofBatch(programs, x, element, length, calls));
  }

  private void atRanksOnceSorted(Operand x, long[] ranks, DeviceArray<?> values) {
    long all = values.length();
    sorts.sort(x, null);
    move(
        x,
        it ->
            it.atRanks(programs.items(all), x.array(), all, x.row(), ranks.length, ranks, values));
  }

  private static long rank(Operand x, double share) {
    if (!(share >= 0 && share <= 1)) {
      throw x.invalid("has quantiles from 0 to 1, and none at " + share);
    }
    return Math.max(0, (long) Math.ceil(share * (double) x.requireElements().row()) - 1);
  }

  private static int checkK(Operand x, int k) {
    if (k < 0 || k > x.row()) {
      throw x.invalid(
          "has %s%s elements, and k is %s".formatted(x.rows() == 1 ? "" : "rows of ", x.row(), k));
    }
    return k;
  }

  private void withCopy(Operand x, Object indices, Consumer<Operand> work) {
    long all = x.length();
    try (var copy = programs.scratch(x.element(), all)) {
      move(x, it -> it.number(programs.items(all), x.array(), all, x.row(), copy, indices));
      work.accept(x.beside(copy, x.element()));
    }
  }

  private void move(Operand x, Consumer<Moves> call) {
    programs.run(Moves.class, x, List.of(), call);
  }

  private void pick(Operand x, long flip, long k, Object ranks, Object values, Object indices) {
    int n = (int) x.row();
    inShortRows(
        x,
        Element.INT,
        it -> it.pick(tiles(x), x.array(), x.length(), n, flip, (int) k, ranks, values, indices));
  }

  private void inShortRows(Operand x, Element values, Consumer<ShortRows> call) {
    programs.run(ShortRows.class, x, List.of("TILE", TILE, "V", values.inC), call);
  }

  private Range tiles(Operand x) {
    return programs.shape.range(Shape.ceilDiv(x.rows(), TILE / x.row()));
  }
}
