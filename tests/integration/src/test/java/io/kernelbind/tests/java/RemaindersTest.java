package io.kernelbind.tests.java;

import static java.lang.Double.doubleToLongBits;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.testing.Scale;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

/** What needs an unrounded product gives the JVM's bits, or is refused where a driver rounds it. */
class RemaindersTest {
  @Test
  void theyAreExactOrRefused() {
    List<IntToLongFunction> functions =
        List.of(
            i -> doubleToLongBits(0x1p52 % (i + 0.1)),
            i -> doubleToLongBits(Math.IEEEremainder(0x1p52, i + 0.1)),
            i -> doubleToLongBits(Math.fma(i + 0.1, 10, -10 * i - 1)));
    try (Both both = new Both()) {
      for (IntToLongFunction function : functions) {
        if (Scale.isOnRusticl()) {
          assertThatThrownBy(() -> both.agree(function))
              .isInstanceOf(BuildException.class)
              .hasMessageContaining("does not round this as the JVM does");
        } else {
          both.agree(function);
        }
      }
    }
  }
}
