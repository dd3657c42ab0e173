package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** CPU drivers install signal handlers. The JVM's must go on working, and so must theirs. */
@Witnessed
class SignalsTest {
  static volatile int zero;
  static volatile int[] nothing;

  /** A NullPointerException would hide the fault, so the division comes first. */
  @ParameterizedTest
  @MethodSource("io.kernelbind.testing.Jdk#all")
  void javaThrowsAfterACallAndAKernelMayDivideByZero(Jdk jdk) {
    assertThat(Jvm.of(Quiet.class).on(jdk).uncheckedJni().succeed()).isEmpty();
  }

  static class Quiet {
    public static void main(String[] args) {
      try (Everyday kernels = Everyday.bind()) {
        kernels.squareOf(3);
        divideInJava();
        divideInKernel(kernels);
        divideInJava();
        assertThatThrownBy(() -> nothing[0]++).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(Quiet::recurse).isInstanceOf(StackOverflowError.class);
        divideInKernel(kernels);
      }
    }

    static int recurse() {
      return zero == 0 ? recurse() + 1 : 0;
    }
  }

  @ParameterizedTest
  @MethodSource("io.kernelbind.testing.Jdk#all")
  void aJvmThatTakesSignalsWhileTheDriverStartsSurvives(Jdk jdk) {
    for (int run = 0; run < Scale.of(1, 15); run++) {
      assertThat(Jvm.of(Busy.class).on(jdk).uncheckedJni().succeed()).isEmpty();
    }
  }

  static class Busy {
    public static void main(String[] args) {
      try (Meanwhile signals = new Meanwhile(Busy::raiseSignals);
          Everyday kernels = Everyday.bind()) {
        divideInKernel(kernels);
      }
    }

    static void raiseSignals() {
      divideInJava();
      try {
        throw new AssertionError("null has the length " + nothing.length);
      } catch (NullPointerException expected) {
        LockSupport.parkNanos(50_000);
      }
    }
  }

  static void divideInJava() {
    int quotient;
    try {
      quotient = 7 / zero;
    } catch (ArithmeticException expected) {
      return;
    }
    throw new AssertionError("7 / 0 gave " + quotient);
  }

  /** The quotient is unspecified, but the kernel goes on to its last statement. */
  static void divideInKernel(Everyday kernels) {
    // On Windows, Intel's driver lets a kernel's division by zero end the process.
    int[] data = {7, OS.WINDOWS.isCurrentOs() ? 1 : 0, 0};
    kernels.divide(Everyday.ONE, data);
    assertThat(data[2]).isOne();
  }
}
