package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelDeviceProfile;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelRunner;
import com.aparapi.internal.util.Warnings;
import io.kernelbind.BuildException;
import io.kernelbind.Limits;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes one kernel through its passes, on the first device that can run it. Its methods are called
 * under the kernel's lock. Any thread may use its volatile fields.
 */
final class Execution {
  final Modes modes;
  final Copies copies = new Copies();

  volatile boolean isExplicit;
  volatile boolean cleansUp;
  volatile boolean isCancelled;
  volatile int pass = KernelRunner.PASS_ID_COMPLETED_EXECUTION;
  volatile @Nullable List<ProfileInfo> steps;

  private final Kernel kernel;

  /** Where it last ran, if that was on an OpenCL device. */
  private @Nullable OnOpenCL latest;

  /**
   * The latest that was made for a size. Deriving a local size can cost as much as a small call.
   */
  private @Nullable Range sized;

  Execution(Kernel kernel, Modes modes) {
    this.kernel = kernel;
    this.modes = modes;
  }

  Execution copyFor(Kernel clone) {
    var copy = new Execution(clone, modes.copy());
    copy.isExplicit = isExplicit;
    copy.cleansUp = cleansUp;
    return copy;
  }

  Range rangeOf(int size) {
    Device device = modes.choose(kernel);
    // As in Aparapi, the limits of a device count only where no mode has been set.
    Device bound = modes.current().isOpenCL() ? null : device;
    if (sized == null
        || sized.getGlobalSize_0() != size
        || !Objects.equals(sized.getDevice(), bound)) {
      sized = Range.create(bound, size);
    }
    return sized.copy();
  }

  void run(Range range, int passes) {
    modes.ask(Objects.requireNonNull(range, "range").getDevice());
    isCancelled = false;
    pass = KernelRunner.PASS_ID_PREPARING_EXECUTION;
    try {
      while (true) {
        Device device = modes.choose(kernel);
        try {
          runOn(device, range, passes);
          return;
        } catch (BuildException e) {
          // No item of this execution has run, unless another thread has changed the kernel.
          if (!(device instanceof OpenCLDevice) || pass > 0) {
            throw e;
          }
          passOver(device, e);
        }
      }
    } finally {
      pass = KernelRunner.PASS_ID_COMPLETED_EXECUTION;
    }
  }

  private void passOver(Device device, BuildException refusal) {
    KernelManager.instance().getPreferences(kernel).markFailed(device);
    Warnings.once(
        kernel.getClass(),
        "%s cannot run on %s, and falls back on %s. %s"
            .formatted(
                kernel.getClass().getName(),
                device.getShortDescription(),
                modes.choose(kernel).getShortDescription(),
                refusal.getMessage()));
  }

  private void runOn(Device device, Range range, int passes) {
    long start = System.nanoTime();
    KernelDeviceProfile profile = profileOn(device);
    long built = start;
    if (device instanceof OpenCLDevice real) {
      OnOpenCL target = OnOpenCL.of(real);
      if (!profile.hasReports()) {
        target.build(kernel);
        built = System.nanoTime();
      }
      runOn(target, range, passes);
    } else {
      moveTo(null);
      runInJava(device, range, passes);
    }
    profile.report(start, built, System.nanoTime());
    if (Config.enableExecutionModeReporting || Config.dumpProfileOnExecution) {
      String report =
          Config.dumpProfileOnExecution ? profile.toString() : device.getShortDescription();
      System.getLogger(Config.getLoggerName())
          .log(Level.INFO, kernel.getClass().getName() + " ran: " + report);
    }
  }

  private void runOn(OnOpenCL target, Range range, int passes) {
    moveTo(target);
    if (isExplicit) {
      runPasses(passes, () -> target.run(kernel, range, copies));
    } else {
      copies.close();
      if (passes < 2 || !target.runInBatch(kernel, range, one -> runPasses(passes, one))) {
        runPasses(passes, () -> target.run(kernel, range));
      }
    }
    steps = Config.enableProfiling ? target.latestSteps(Math.max(0, pass + 1)) : null;
  }

  private void runPasses(int passes, Runnable one) {
    for (int number = 0; number < passes && !isCancelled; number++) {
      pass = number;
      kernel.getKernelState().setPassId(number);
      one.run();
    }
  }

  private void runInJava(Device device, Range range, int passes) {
    for (int number = 0; number < passes && !isCancelled; number++) {
      pass = number;
      if (device.equals(JavaDevice.ALTERNATIVE_ALGORITHM)) {
        kernel.executeFallbackAlgorithm(range, number);
      } else {
        new OnThreads(kernel, range, number, device.equals(JavaDevice.SEQUENTIAL)).run();
      }
    }
  }

  /** What only the device that it leaves has is brought back first. */
  private void moveTo(@Nullable OnOpenCL target) {
    if (!Objects.equals(latest, target)) {
      copies.getAll();
      copies.close();
      latest = target;
    }
  }

  Limits compile(Device device) {
    long start = System.nanoTime();
    Limits limits =
        device instanceof OpenCLDevice real
            ? OnOpenCL.of(real).build(kernel)
            : new Limits(device.getMaxWorkGroupSize(), 1, 0, 0);
    long end = System.nanoTime();
    profileOn(device).report(start, end, end);
    return limits;
  }

  void cleanUp() {
    copies.close();
    if (latest != null) {
      ArrayFields.of(kernel).shrink(kernel, latest.arraysOf(kernel));
    }
  }

  private KernelDeviceProfile profileOn(Device device) {
    return KernelManager.instance().getProfile(kernel.getClass()).on(device);
  }
}
