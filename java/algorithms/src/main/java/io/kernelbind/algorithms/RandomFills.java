package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;

/** Fills arrays from the streams of {@code <kernelbind/random.h>}. */
final class RandomFills {
  @Source(resource = "random.cl")
  interface Filler extends Binding {
    void fill(Range range, Object x, long n, long seed);
  }

  private RandomFills() {}

  static void fill(Programs programs, Operand x, long seed, boolean normal) {
    Element element = x.element();
    if (normal && !element.isFloating()) {
      throw x.invalid("must be a DeviceArray of float[] or double[], and is a " + x.array());
    }
    int block = 16 / element.bytes;
    String draw =
        element.isFloating()
            ? (normal ? "kb_normal_" : "kb_uniform_") + element.inC + block
            : element.bytes == 8 ? "kb_random_long2" : "kb_random_int4";
    Range range = programs.items(Shape.ceilDiv(x.length(), block));
    Object target = x.isOnDevice() ? x.array() : Arg.out(x.array());
    programs.run(
        Filler.class,
        x,
        List.of("DRAW", draw, "BLOCK", block),
        filler -> filler.fill(range, target, x.length(), seed));
  }
}
