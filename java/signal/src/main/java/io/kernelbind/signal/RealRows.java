package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernels;

/**
 * The plan for rows of real numbers and their half spectra. A row of even length is transformed as
 * half as many complex numbers, whose spectrum is then taken apart. One of odd length is widened.
 */
final class RealRows {
  /** As for a pass, a root is made of a coarse one and one of this many fine ones. */
  static final int FINE_STEPS = 256;

  record Key(Precision precision, int length) implements Cache.Key<RealRows> {
    @Override
    public RealRows make(Parts parts) {
      return new RealRows(precision, length, parts);
    }
  }

  private final Engine engine;
  private final long length;
  private final boolean even;
  private final Axis complex;
  private final Kernels kernels;
  private final Object roots;

  private RealRows(Precision precision, int length, Parts parts) {
    this.engine = parts.engine;
    this.length = length;
    even = length % 2 == 0;
    complex = new Axis(precision, complexLength(length), 1);
    kernels = new Pointwise(precision).make(parts);
    var table = new Roots();
    for (int k = 0; even && k < FINE_STEPS; k++) {
      table.addLessOne(k, length);
    }
    for (int k = 0; even && k <= length / 2; k += FINE_STEPS) {
      table.add(k, length);
    }
    roots = parts.table(precision, table.toArray());
  }

  /** The length of the complex transform that stands for a real one. */
  static int complexLength(int length) {
    return length % 2 == 0 ? length / 2 : length;
  }

  void forward(Operand x, Operand spectrum) {
    long elements = x.length() / length * complex.length();
    long kept = spectrum.length() / 2;
    try (DeviceArray<?> z = engine.scratch(x.precision(), 2 * elements)) {
      if (even) {
        transform(x.array(), z, elements, Direction.FORWARD);
        call("untangle", kept, z, spectrum.overwritten(), roots, length / 2);
      } else {
        call("widen", elements, x.array(), z);
        transform(z, z, elements, Direction.FORWARD);
        call("halve", kept, z, spectrum.overwritten(), length);
      }
    }
  }

  void inverse(Object spectrum, Operand x) {
    long elements = x.length() / length * complex.length();
    if (even) {
      call("tangle", elements, spectrum, x.overwritten(), roots, length / 2);
      transform(x.array(), x.array(), elements, Direction.INVERSE);
      return;
    }
    try (DeviceArray<?> z = engine.scratch(x.precision(), 2 * elements)) {
      call("complete", elements, spectrum, z, length);
      transform(z, z, elements, Direction.INVERSE);
      call("narrow", elements, z, x.overwritten());
    }
  }

  private void transform(Object from, Object to, long elements, Direction direction) {
    engine.plans.with(complex, plan -> plan.run(from, to, elements, direction));
  }

  private void call(String kernel, long count, Object... others) {
    Object[] arguments = new Object[1 + others.length];
    arguments[0] = count;
    System.arraycopy(others, 0, arguments, 1, others.length);
    kernels.kernel(kernel).call(engine.shape.range(count), arguments);
  }
}
