package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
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
    int block = 16 / element.bytes;
    String law = normal ? "normal" : element.isFloating() ? "uniform" : "random";
    int group = (int) Math.min(256, programs.device.maxWorkItemSize(0));
    Range range = Range.of(Shape.ceilDiv(x.length(), block)).local(group).roundedUp();
    Object target = x.array() instanceof DeviceArray ? x.array() : Arg.out(x.array());
    programs.with(
        Filler.class,
        x,
        List.of("DRAW", "kb_" + law + "_" + element.inC + block),
        filler -> {
          filler.fill(range, target, x.length(), seed);
          return filler;
        });
  }
}
