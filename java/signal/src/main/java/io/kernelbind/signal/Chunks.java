package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import java.util.function.BiConsumer;

/** Runs a batch of transforms all at once if there is room, and otherwise a few at a time. */
final class Chunks {
  private Chunks() {}

  /**
   * Has {@code work} queue the transforms from one array to another, or to the same.
   *
   * @param scratch the numbers of scratch that each of the {@code count} transforms takes
   */
  static void run(
      Engine engine,
      Operand from,
      Operand to,
      long count,
      long scratch,
      BiConsumer<Operand, Operand> work) {
    if (count == 0) {
      return;
    }
    boolean inPlace = from.equals(to);
    long fromEach = from.length() / count;
    long toEach = to.length() / count;
    long bytesEach = (scratch + fromEach + (inPlace ? 0 : toEach)) * from.precision().bytes;
    long travelling = from.travellingBytes() + (inPlace ? 0 : to.travellingBytes());
    long bytes = travelling + count * scratch * from.precision().bytes;
    if (count == 1 || engine.hasRoom(bytes)) {
      engine.reserving(bytes, () -> engine.device.batch(() -> work.accept(from, to)));
      return;
    }
    long step = Math.max(1, engine.roomForPart() / bytesEach);
    Engine.outsideBatch(
        () -> {
          for (long next = 0; next < count; next += step) {
            long first = next;
            long some = Math.min(step, count - first);
            engine.reserving(
                some * bytesEach,
                () -> {
                  try (DeviceArray<?> in = engine.scratch(from.precision(), some * fromEach);
                      DeviceArray<?> other =
                          inPlace ? null : engine.scratch(to.precision(), some * toEach)) {
                    Operand source = from.with(in);
                    Operand target = other == null ? source : to.with(other);
                    from.copyPartTo(first * fromEach, source);
                    engine.device.batch(() -> work.accept(source, target));
                    to.copyPartFrom(first * toEach, target);
                  }
                });
          }
        });
  }
}
