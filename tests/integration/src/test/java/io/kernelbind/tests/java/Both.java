package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Runs a function on the JVM and, through a kernel that is given it, on the device. */
final class Both implements AutoCloseable {
  static final int ITEMS = 64;

  private final Kernels kernels = Device.best().load(Program.java(Both.class));

  @io.kernelbind.KernelMethod
  static void each(IntToLongFunction function, long[] results) {
    int i = io.kernelbind.Item.globalId(0);
    results[i] = function.applyAsLong(i);
  }

  long[] onDevice(IntToLongFunction function) {
    long[] results = new long[ITEMS];
    kernels.kernel("each").call(Range.of(ITEMS), function, results);
    return results;
  }

  void agree(IntToLongFunction function) {
    assertThat(onDevice(function))
        .isEqualTo(IntStream.range(0, ITEMS).mapToLong(function).toArray());
  }

  @Override
  public void close() {
    kernels.close();
  }
}
