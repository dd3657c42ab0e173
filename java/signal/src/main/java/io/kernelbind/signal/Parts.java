package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Scope;
import java.util.ArrayList;
import java.util.List;

/** Makes and owns the programs and tables of one plan. */
final class Parts {
  final Engine engine;
  private final Scope scope;
  private final List<Runnable> disposals = new ArrayList<>();
  private long bytes;

  Parts(Engine engine, Scope scope) {
    this.engine = engine;
    this.scope = scope;
  }

  Kernels load(Program program) {
    Kernels kernels = scope.load(program);
    disposals.add(kernels::dispose);
    return kernels;
  }

  /**
   * An array for kernels to read. For an isolated device it stays in Java, so that the plan
   * survives the helper and does not keep it from being replaced.
   */
  Object table(Precision precision, double[] values) {
    bytes += (long) values.length * precision.bytes;
    if (engine.device.isIsolated()) {
      return precision.array(values);
    }
    DeviceArray<?> table = scope.upload(precision.array(values));
    disposals.add(table::dispose);
    return table;
  }

  /** The size of its tables. */
  long bytes() {
    return bytes;
  }

  void dispose() {
    disposals.forEach(Runnable::run);
  }
}
