package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Usage;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Runs a scenario again and again while its first, second and each later driver call fails, until a
 * run ends before its fault. A scenario checks its own results, and disposes of what it makes.
 */
final class Sweep {
  enum Fault {
    /** A shortage, which is worth another try. */
    SHORT_ONCE("fail=%d,-5,once", "CL_OUT_OF_RESOURCES"),
    REFUSED_ONCE("fail=%d,-59,once", "CL_INVALID_OPERATION"),
    SHORT_ONWARD("fail=%d,-6,onward", "CL_OUT_OF_HOST_MEMORY"),
    /** The command is accepted, and its event ends with the error. */
    COMMAND_ONCE("fail_command=%d,-5,once", "CL_OUT_OF_RESOURCES"),
    COMMAND_ONWARD("fail_command=%d,-4,onward", "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
    DEVICE_LOST("lose_at=%d,-2,once", "CL_DEVICE_NOT_AVAILABLE");

    private final String setting;
    private final String status;

    Fault(String setting, String status) {
      this.setting = setting;
      this.status = status;
    }
  }

  private final Device device = Device.best();

  /** The functions that have been failed. */
  final Set<String> struck = new TreeSet<>();

  int runs;

  /** Each run gets a fresh binding of a program that is built already. */
  <T extends AutoCloseable> void of(String name, Supplier<T> bind, Consumer<T> scenario) {
    // Every day one fault visits each call, and the others take turns.
    sweep(name, bind, scenario, fault -> fault == Fault.SHORT_ONCE ? 1 : Scale.of(4, 1));
  }

  /** For what builds at its first use, which therefore comes before the fault. */
  <T extends AutoCloseable> void afterFirstUse(
      String name, Supplier<T> open, Consumer<T> scenario) {
    Supplier<T> used =
        () -> {
          T opened = open.get();
          scenario.accept(opened);
          return opened;
        };
    of(name, used, scenario);
  }

  /** Each run starts with nothing on the device. It builds, so it visits fewer calls every day. */
  void fromNothing(String name, int stride, Runnable scenario) {
    sweep(name, () -> null, none -> scenario.run(), fault -> Scale.of(stride, 1));
  }

  private <T extends AutoCloseable> void sweep(
      String name, Supplier<T> bind, Consumer<T> scenario, ToIntFunction<Fault> strides) {
    int failures = 0;
    int start = 0;
    T keeper = bind.get();
    try {
      for (Fault fault : Fault.values()) {
        if (fault == Fault.DEVICE_LOST && device.isIsolated()) {
          continue; // The helper is ended, and its witness with it. IsolationTest has that case.
        }
        int stride = strides.applyAsInt(fault);
        // Every loss costs a new context and a build.
        int step = fault == Fault.DEVICE_LOST ? Math.max(Scale.of(23, 1), stride) : stride;
        for (int call = 1 + start++ % step; ; call += step) {
          Outcome outcome;
          try {
            outcome = run(bind, scenario, fault, call);
            if (fault == Fault.DEVICE_LOST) {
              dispose(keeper);
              keeper = bind.get();
              scenario.accept(keeper);
            }
          } catch (Exception | AssertionError e) {
            throw new AssertionError("%s, %s at call %d".formatted(name, fault, call), e);
          }
          failures += outcome == Outcome.THREW ? 1 : 0;
          if (outcome == Outcome.UNTOUCHED) {
            break;
          }
        }
      }
    } finally {
      dispose(keeper);
    }
    Witness.assertClean();
    assertThat(failures).as("runs of %s that threw", name).isPositive();
  }

  private enum Outcome {
    UNTOUCHED,
    SURVIVED,
    THREW
  }

  private <T extends AutoCloseable> Outcome run(
      Supplier<T> bind, Consumer<T> scenario, Fault fault, int call) throws Exception {
    runs++;
    device.trim();
    String held = Witness.text("held");
    DeviceException thrown;
    String function;
    try (T bound = bind.get()) {
      Witness.set(fault.setting.formatted(call));
      thrown = attempt(scenario, bound);
      function = Witness.text("fired");
      Witness.set("clear");
      if (thrown != null) {
        checkNames(thrown, fault, function);
      }
      assertThat(Witness.count("held.event")).as("events left by %s", function).isZero();

      DeviceException next = attempt(scenario, bound);
      if (next != null && !(fault == Fault.DEVICE_LOST && next.isDeviceLost())) {
        throw new AssertionError("the run after " + function + " failed too", next);
      }
    }
    assertThat(device.usage().objects(Usage.Kind.PINNED_ARRAY)).as("pinned arrays").isZero();
    device.trim();
    if (fault != Fault.DEVICE_LOST) {
      assertThat(Witness.text("held")).as("held after %s", function).isEqualTo(held);
    }
    if (function.isEmpty()) {
      return Outcome.UNTOUCHED;
    }
    struck.add(function);
    return thrown == null ? Outcome.SURVIVED : Outcome.THREW;
  }

  private static void checkNames(DeviceException thrown, Fault fault, String function) {
    // A command that waits for another queue learns only that something there has failed.
    String status =
        function.equals("clEnqueueMarkerWithWaitList") && thrown.status().endsWith("IN_WAIT_LIST")
            ? thrown.status()
            : fault.status;
    if (function.isEmpty()
        || !thrown.status().equals(status)
        || !thrown.getMessage().contains(status)
        || thrown.isDeviceLost() != (fault == Fault.DEVICE_LOST)) {
      throw new AssertionError("a wrong exception for a fault in " + function, thrown);
    }
  }

  private static <T> DeviceException attempt(Consumer<T> scenario, T bound) {
    try {
      scenario.accept(bound);
      return null;
    } catch (DeviceException e) {
      return e;
    } catch (CompletionException e) {
      if (e.getCause() instanceof DeviceException cause) {
        return cause;
      }
      throw e;
    }
  }

  private static void dispose(AutoCloseable bound) {
    try (bound) {
      // It may be null.
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
