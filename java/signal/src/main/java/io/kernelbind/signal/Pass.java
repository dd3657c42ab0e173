package io.kernelbind.signal;

import io.kernelbind.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * One kernel of a transform, which reads and writes the array once. It is a step of Stockham's
 * method whose radix is a whole <em>line</em>, and it transforms each line by the same method, in
 * stages that meet in local memory.
 *
 * @param length the elements of a line
 * @param done the product of the lengths of the passes before it
 * @param radices the butterfly of each stage
 * @param lanes the lines that an item works on at once, as a vector
 * @param bundles the vectors of lines that a work-group takes
 * @param team the items that share one of those
 */
record Pass(
    Axis axis, int length, long done, List<Integer> radices, int lanes, int bundles, int team) {
  private static final int CACHE_LINE = 64;

  /** The largest butterflies that mostly stay in registers. */
  private static final int CPU_RADIX = 8;

  private static final int GPU_RADIX = 16;

  /** The longest line on a CPU, whose two tiles then stay in its second cache. */
  private static final int CPU_LINE = 2048;

  /** The most bytes in a GPU's tile, before its padding. */
  private static final int GPU_TILE = 42 << 10;

  /** The adjacent bytes that a GPU must read at once not to waste its bus, and those it likes. */
  private static final int SHORTEST_READ = 32;

  private static final int FULL_READ = 128;

  /** The passes that transform a smooth axis. */
  static List<Pass> of(Axis axis, Shape shape, long localMemory) {
    List<Pass> passes = new ArrayList<>();
    long done = 1;
    for (int length : Factors.split(axis.length(), longest(axis, shape, localMemory))) {
      passes.add(
          shape == Shape.CPU
              ? onCpu(axis, length, done)
              : onGpu(axis, length, done, tile(axis, localMemory)));
      done *= length;
    }
    return passes;
  }

  /** The longest line that a pass along that axis may have. */
  static int longest(Axis axis, Shape shape, long localMemory) {
    if (shape == Shape.CPU) {
      return (int) Math.min(CPU_LINE, localMemory / 8 * 7 / (2 * CACHE_LINE));
    }
    int tile = tile(axis, localMemory);
    // Where a line's elements lie apart, a group needs neighbouring lines to fill its reads.
    return axis.stride() == 1 && axis.length() <= tile
        ? tile
        : tile * axis.elementBytes() / SHORTEST_READ;
  }

  private static int tile(Axis axis, long localMemory) {
    return (int) Math.min(GPU_TILE, localMemory / 8 * 7) / axis.elementBytes();
  }

  private static Pass onCpu(Axis axis, int length, long done) {
    List<Integer> radices = Factors.split(length, CPU_RADIX);
    return new Pass(axis, length, done, radices, CACHE_LINE / axis.elementBytes(), 1, 1);
  }

  private static Pass onGpu(Axis axis, int length, long done, int tile) {
    boolean adjacent = axis.stride() == 1 && axis.length() == length;
    int group = Shape.GPU.group;
    // An item with a whole line to itself would read apart from its neighbours.
    List<Integer> radices = Factors.split(length, adjacent && length <= GPU_RADIX ? 4 : GPU_RADIX);
    int team = teamFor(length, radices);
    int wanted =
        adjacent ? group / 2 / team : Math.max(FULL_READ / axis.elementBytes(), group / team);
    int bundles = Integer.highestOneBit(Math.max(1, Math.min(wanted, tile / length)));
    return new Pass(axis, length, done, radices, 1, bundles, Math.min(team, group / bundles));
  }

  /** Every item is busy in every stage if that can be, and otherwise none has two butterflies. */
  private static int teamFor(int length, List<Integer> radices) {
    int largest = Collections.max(radices);
    boolean even = radices.stream().allMatch(radix -> largest % radix == 0);
    return length / (even ? largest : Collections.min(radices));
  }

  /** The distance between the elements of a line as it is read. */
  long inStride() {
    return axis.length() / length * axis.stride();
  }

  /** The same as it is written. For the last pass they are equal, so it can work in place. */
  long outStride() {
    return done * axis.stride();
  }

  Range range(long lines) {
    int group = bundles * team;
    return Range.of(Factors.ceilDiv(lines, (long) lanes * bundles) * group).local(group);
  }
}
