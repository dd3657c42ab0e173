package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import java.util.Arrays;

/**
 * Runs a correlation for which the device has no room, a box of results at a time. Java gathers the
 * inputs of each box, with what the edges add, so the device needs no neighbour's data.
 */
final class Tiles {
  /** Shorter rows would make copying slow, so other axes are cut first. */
  private static final int SHORT_ROW = 1024;

  private final Correlation correlation;
  private final Operand from;
  private final Operand to;
  private final Window whole;

  Tiles(Correlation correlation, Operand from, Operand to, Window whole) {
    this.correlation = correlation;
    this.from = from;
    this.to = to;
    this.whole = whole;
  }

  void run() {
    Engine engine = correlation.engine();
    if (from.isInJava()) {
      // Java is about to read the array, so a batch that has written it must bring it down.
      try (DeviceArray<?> one = engine.scratch(from.precision(), 1)) {
        from.copyPartTo(0, from.with(one));
      }
    }
    Window tile = largestTile(engine.roomForPart() / from.precision().bytes);
    long bytes = numbers(tile) * from.precision().bytes;
    Operand input = from.with(from.newJavaArray(tile.count() * tile.in().elements()));
    Operand output = from.with(from.newJavaArray(tile.outputs()));
    for (long volume = 0; volume < whole.count(); volume += tile.count()) {
      for (long z = 0; z < whole.out().length(0); z += tile.out().length(0)) {
        for (long y = 0; y < whole.out().length(1); y += tile.out().length(1)) {
          for (long x = 0; x < whole.out().length(2); x += tile.out().length(2)) {
            // The last tiles reach past the end, so that all share one plan.
            var corner = new Corner(volume, z, y, x);
            gather(tile, corner, input.array());
            engine.reserving(bytes, () -> correlation.run(input, output, tile));
            scatter(tile, corner, output.array());
          }
        }
      }
    }
  }

  /** The first result of a tile. */
  private record Corner(long volume, long z, long y, long x) {}

  /**
   * Halves the batch, and then the axis whose halo costs least, until a tile fits. Once it is
   * nearly all halo, a smaller one would save little memory and cost much time.
   */
  private Window largestTile(long room) {
    Window tile = tile(whole.count(), whole.out());
    while (numbers(tile) > room) {
      int axis = axisToCut(tile);
      if (tile.count() == 1 && axis < 0) {
        break;
      }
      tile =
          tile.count() > 1
              ? tile(Factors.ceilDiv(tile.count(), 2), tile.out())
              : tile(1, tile.out().with(axis, Factors.ceilDiv(tile.out().length(axis), 2)));
    }
    return tile;
  }

  private long numbers(Window tile) {
    return tile.count() * tile.in().elements() + tile.outputs() + correlation.scratch(tile);
  }

  /** Gives -1 if none is worth cutting. */
  private int axisToCut(Window tile) {
    int best = -1;
    double longest = 0;
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      double halo =
          correlation.sizes().length(axis) * (axis == 2 && tile.out().last() <= SHORT_ROW ? 8 : 1);
      double length = (tile.out().length(axis) - 1) / halo;
      if (length > longest && 2L * tile.out().length(axis) > correlation.sizes().length(axis)) {
        best = axis;
        longest = length;
      }
    }
    return best;
  }

  private Window tile(long count, Sizes out) {
    Sizes in = out;
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      in = in.with(axis, (long) out.length(axis) + correlation.sizes().length(axis) - 1);
    }
    return Window.resizing(count, in, out);
  }

  private void gather(Window tile, Corner corner, Object input) {
    Sizes in = whole.in();
    int width = tile.in().last();
    int at = 0;
    for (long volume = corner.volume;
        volume < Math.min(whole.count(), corner.volume + tile.count());
        volume++) {
      for (int z = 0; z < tile.in().length(0); z++) {
        long plane = whole.edge().source(corner.z + z - whole.before()[0], in.length(0));
        for (int y = 0; y < tile.in().length(1); y++, at += width) {
          long row = whole.edge().source(corner.y + y - whole.before()[1], in.length(1));
          if (plane < 0 || row < 0) {
            clear(input, at, width);
          } else {
            long start = volume * in.elements() + plane * in.stride(0) + row * in.stride(1);
            gatherRow(start, corner.x - whole.before()[2], input, at, width);
          }
        }
      }
    }
  }

  private void gatherRow(long start, long left, Object input, int at, int width) {
    int length = whole.in().last();
    for (int done = 0; done < width; ) {
      long x = left + done;
      long source = whole.edge().source(x, length);
      int run = x >= 0 && x < length ? (int) Math.min(width - done, length - x) : 1;
      if (source < 0) {
        clear(input, at + done, run);
      } else {
        from.read(start + source, input, at + done, run);
      }
      done += run;
    }
  }

  private void scatter(Window tile, Corner corner, Object output) {
    Sizes out = whole.out();
    Sizes box = tile.out();
    int width = (int) Math.min(box.last(), out.last() - corner.x);
    for (long volume = 0;
        volume < Math.min(tile.count(), whole.count() - corner.volume);
        volume++) {
      for (long z = 0; z < Math.min(box.length(0), out.length(0) - corner.z); z++) {
        for (long y = 0; y < Math.min(box.length(1), out.length(1) - corner.y); y++) {
          long start =
              (corner.volume + volume) * out.elements()
                  + (corner.z + z) * out.stride(0)
                  + (corner.y + y) * out.stride(1);
          long at = volume * box.elements() + z * box.stride(0) + y * box.stride(1);
          to.write(start + corner.x, output, (int) at, width);
        }
      }
    }
  }

  private static void clear(Object array, int at, int count) {
    if (array instanceof float[] floats) {
      Arrays.fill(floats, at, at + count, 0);
    } else {
      Arrays.fill((double[]) array, at, at + count, 0);
    }
  }
}
