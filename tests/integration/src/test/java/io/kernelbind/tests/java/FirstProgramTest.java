package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.KernelMethod;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A GPU's context is made while the first program in Java is translated. */
class FirstProgramTest {
  static final class Refused {
    @KernelMethod
    static void print(int number) {
      System.out.println(number);
    }
  }

  /** A program that is refused reaches no build, so only the other thread can make a context. */
  static final class Main {
    public static void main(String[] args) {
      Device device = Device.best();
      assertThatThrownBy(() -> device.load(Program.java(Refused.class)))
          .isInstanceOf(BuildException.class);
      assertThat(Witness.count("calls.clCreateContext")).isEqualTo(Long.parseLong(args[0]));
      int[] x = new int[3];
      try (Parallel parallel = Parallel.on(device)) {
        parallel.forEach(x.length, i -> x[i] = i);
      }
      assertThat(x).containsExactly(0, 1, 2);
      assertThat(Witness.count("calls.clCreateContext")).isEqualTo(1);
      Witness.assertClean();
    }
  }

  @ParameterizedTest
  @CsvSource({"60, 1", "0, 0"})
  @InProcess("no helper is started for a context alone")
  void theContextIsMadeEarlyIfItWouldLinger(int linger, int early) {
    Jvm.of(Main.class, early)
        .property("kernelbind.shape", "gpu")
        .property("kernelbind.linger", linger)
        .succeed();
  }
}
