package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.ProfileReport;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelManagers;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Where a kernel runs, and what it says of that. */
class KernelChoiceTest extends Fixture {
  private final KernelManager manager = KernelManager.instance();

  static class Recursive extends Squares {
    Recursive() {
      super(4);
    }

    @Override
    public void run() {
      out[getGlobalId()] = factorial(getGlobalId());
    }

    int factorial(int n) {
      return n < 2 ? 1 : n * factorial(n - 1);
    }
  }

  @AfterEach
  void restore() {
    KernelManager.setKernelManager(manager);
  }

  @Test
  void whatCannotBeTranslatedRunsOnJavasThreadsAndSaysSoOnce() {
    for (int round = 0; round < 2; round++) {
      var kernel = new Recursive() {};
      kernel.execute(device.createRange(4));
      assertThat(kernel.out).containsExactly(1, 1, 2, 6);
      assertThat(kernel.getTargetDevice()).isEqualTo(JavaDevice.THREAD_POOL);
      assertThat(manager.getPreferences(kernel).getFailedDevices()).contains(device);
    }
    assertThat(warnings)
        .filteredOn(it -> it.contains("falls back on Java Thread Pool"))
        .singleElement()
        .asString()
        .contains("factorial calls itself", "KernelChoiceTest.java:", "$Recursive.run:");
  }

  @Test
  void aGroupThatWasDerivedForADeviceShrinksOnJavasThreads() {
    var kernel =
        new Squares(1 << 14) {
          @Override
          public synchronized void run() {
            out[getGlobalId()] = getLocalSize();
          }
        };
    kernel.execute(1 << 14);
    assertThat(kernel.out).containsOnly(Math.min(1024, device.getMaxWorkGroupSize()));
  }

  @Test
  void aFallbackAlgorithmComesBeforeJavasThreads() {
    var passes = new ArrayList<String>();
    new Recursive() {
      @Override
      public boolean hasFallbackAlgorithm() {
        return true;
      }

      @Override
      public void executeFallbackAlgorithm(Range range, int pass) {
        passes.add(range.getGlobalSize(0) + " in " + pass);
      }
    }.execute(4, 2);
    assertThat(passes).containsExactly("4 in 0", "4 in 1");
  }

  @Test
  void aRangeForAnAlgorithmThatTheKernelLacksStaysInJava() {
    Kernel kernel = new Squares(2).execute(JavaDevice.ALTERNATIVE_ALGORITHM.createRange(2));
    assertThat(kernel.getTargetDevice()).isEqualTo(JavaDevice.THREAD_POOL);
  }

  @Test
  void compilingAndAskingReportARefusal() {
    assertThatThrownBy(() -> new Recursive().compile(device))
        .isInstanceOf(CompileFailedException.class)
        .hasMessageContaining("calls itself");
    assertThatThrownBy(() -> new Recursive().getKernelMaxWorkGroupSize(device))
        .isInstanceOf(QueryFailedException.class);
  }

  @Test
  void compilingRunsNothingAndGivesTheDriversLimits() throws Exception {
    var kernel =
        new Squares(2) {
          @Local final long[] shared = new long[100];

          @Override
          public void run() {
            shared[getLocalId()] = 7;
            localBarrier();
            out[getGlobalId()] = (int) shared[0];
          }
        };
    kernel.compile(device);
    assertThat(kernel.out).containsOnly(0);
    assertThat(kernel.getKernelLocalMemSizeInUse(device)).isBetween(800L, 900L);
    assertThat(kernel.getKernelMaxWorkGroupSize(device)).isPositive();
    assertThat(kernel.getKernelPreferredWorkGroupSizeMultiple(device)).isPositive();
    long builds = Witness.count("calls.clBuildProgram");
    onDevice(kernel, Range.create(2));
    assertThat(Witness.count("calls.clBuildProgram")).isEqualTo(builds);
  }

  @Test
  void aDerivedGroupThatIsTooLargeForTheKernelShrinksAndAGivenOneIsRefused() {
    var boastful =
        new com.aparapi.device.OpenCLDevice(null, device.getDeviceId(), device.getType());
    int size = 1 << 14;
    boastful.setMaxWorkGroupSize(size);
    boastful.setMaxWorkItemSize(0, size);
    var kernel = new Squares(size);
    assertThatThrownBy(() -> kernel.execute(boastful.createRange(size, size)))
        .isInstanceOf(IllegalArgumentException.class);
    onDevice(kernel, boastful.createRange(size));
    assertThat(kernel.out[size - 1]).isEqualTo((size - 1) * (size - 1));
  }

  @Test
  void whatAnItemThrowsIsNotTakenForABadRange() {
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            throw new IllegalArgumentException("no");
          }
        };
    assertThatThrownBy(() -> kernel.execute(2))
        .isInstanceOf(AparapiKernelFailedException.class)
        .hasCauseInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void modesAreTriedInTurn() {
    var kernel = new Squares(3) {};
    kernel.addExecutionModes(EXECUTION_MODE.ACC, EXECUTION_MODE.SEQ, EXECUTION_MODE.JTP);
    kernel.execute(3);
    assertThat(kernel.getExecutionMode()).isEqualTo(EXECUTION_MODE.SEQ);
    assertThat(kernel.out).containsExactly(0, 1, 4);
    assertThat(warnings).singleElement().asString().contains("asks for a ACC");
    kernel.tryNextExecutionMode();
    assertThat(kernel.getTargetDevice()).isEqualTo(JavaDevice.THREAD_POOL);
    assertThat(kernel.hasNextExecutionMode()).isFalse();
    kernel.setExecutionMode(EXECUTION_MODE.valueOf(device.getType().name()));
    assertThat(kernel.execute(3).isRunningCL()).isTrue();
  }

  @Test
  void theManagerTheClassAndTheKernelEachHaveASay() {
    KernelManager.setKernelManager(KernelManagers.SEQUENTIAL_ONLY);
    var kernel = new Squares(1) {};
    assertThat(kernel.getTargetDevice()).isEqualTo(JavaDevice.SEQUENTIAL);
    KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(device)));
    assertThat(kernel.execute(1).getTargetDevice()).isEqualTo(device);
    KernelManager.setKernelManager(manager);
    Kernel choosy =
        new Squares(1) {
          @Override
          public boolean isAllowDevice(Device offered) {
            return offered instanceof JavaDevice;
          }
        };
    assertThat(choosy.execute(1).getTargetDevice()).isEqualTo(JavaDevice.THREAD_POOL);
  }

  @Test
  void reportsCountAndTimeTheExecutionsOfAClass() {
    var reports = new ArrayList<ProfileReport>();
    var kernel = new Squares(2) {};
    assertThat(kernel.getProfileReportLastThread(device)).isNull();
    assertThat(kernel.getExecutionTime()).isNaN();
    kernel.registerProfileReportObserver(
        (type, where, report) -> reports.add(report.get().clone()));
    kernel.execute(2);
    CompletableFuture.runAsync(() -> kernel.clone().execute(2)).join();
    assertThat(reports).extracting(ProfileReport::getReportId).containsExactly(1L, 2L);
    assertThat(reports.get(0).getConversionTime()).isPositive();
    assertThat(kernel.getConversionTime()).isZero();
    double first = reports.get(0).getExecutionTime();
    assertThat(kernel.getAccumulatedExecutionTimeCurrentThread(device)).isEqualTo(first);
    assertThat(kernel.getAccumulatedExecutionTime())
        .isCloseTo(first + kernel.getExecutionTime(), within(1e-9));
    var text = new StringBuilder();
    manager.reportDeviceUsage(text, true);
    assertThat(text)
        .contains(kernel.getClass().getName() + ":\n  ran on [" + device.getShortDescription());
  }

  @Test
  void propertiesChooseTheModeAndAskForTheDevicesTimes() {
    String output =
        Jvm.of(Configured.class)
            .property("com.aparapi.executionMode", "seq, nonsense")
            .property("com.aparapi.enableProfiling", true)
            .succeed();
    assertThat(output).contains("SEQ false", "names ' nonsense'", "ProfileInfo[X 'Squares.run");
  }

  static final class Configured {
    public static void main(String[] args) {
      Kernel kernel = new Squares(2).execute(2);
      System.out.println(kernel.getExecutionMode() + " " + kernel.isRunningCL());
      System.out.println(kernel.execute(Device.best().createRange(2)).getProfileInfo());
      Kernel.invalidateCaches();
    }
  }
}
