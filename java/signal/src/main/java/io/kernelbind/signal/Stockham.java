package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;
import java.util.ArrayList;
import java.util.List;

/** The plan for a length with small factors: passes that go to a scratch array and back. */
final class Stockham implements Axis.Plan {
  private record Step(Pass pass, Kernel kernel, Object roots) {}

  private final Engine engine;
  private final Axis axis;
  private final List<Step> steps = new ArrayList<>();

  Stockham(Axis axis, Parts parts) {
    this.engine = parts.engine;
    this.axis = axis;
    for (Pass pass : Pass.of(axis, engine.shape, engine.device.localMemory())) {
      var roots = new Roots();
      Kernel kernel = parts.load(PassSource.write(pass, roots)).kernel("pass");
      steps.add(new Step(pass, kernel, parts.table(axis.precision(), roots.toArray())));
    }
  }

  @Override
  public void run(Object from, Object to, long elements, Direction direction) {
    Precision precision = axis.precision();
    try (DeviceArray<?> scratch =
        steps.size() > 1 ? engine.scratch(precision, 2 * elements) : null) {
      Object source = from;
      for (int i = 0; i < steps.size(); i++) {
        Step step = steps.get(i);
        boolean last = i == steps.size() - 1;
        Object target = scratch == null || last || i % 2 == 1 ? to : scratch;
        long lines = elements / step.pass.length();
        step.kernel.call(
            step.pass.range(lines),
            source,
            target,
            step.roots,
            lines,
            precision.scalar(direction.sign),
            precision.scalar(last ? direction.scale(axis.length()) : 1));
        source = target;
      }
    }
  }
}
