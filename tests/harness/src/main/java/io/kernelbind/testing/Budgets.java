package io.kernelbind.testing;

import io.kernelbind.Device;
import io.kernelbind.internal.lifetime.DeviceContext;

/** Keeps one test's budget from the tests that follow it. */
public final class Budgets {
  private Budgets() {}

  /** Undoes {@link Device#setMemoryBudget}, so that {@code kernelbind.memory} counts again. */
  public static void unset(Device device) {
    DeviceContext.all().get(device.index()).setBudget(-1);
  }
}
