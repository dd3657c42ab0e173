package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Device;
import io.kernelbind.Usage;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Witnessed;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@Witnessed
@InProcess("An isolated device's tables stay in Java.")
class CacheTest {
  private final Device device = Device.best();
  private final long budget = device.memoryBudget();
  private final Cache plans = new Engine("Test", device, Shape.CPU).plans;

  private record Table(int length) implements Cache.Key<Object> {
    @Override
    public Object make(Parts parts) {
      return parts.table(Precision.FLOAT, new double[length]);
    }
  }

  @AfterEach
  void close() {
    plans.close();
    device.setMemoryBudget(budget);
  }

  @Test
  void keepsThePlansThatWereUsedLast() {
    Object often = use(1);
    for (int length = 2; length < 200; length++) {
      use(length);
      assertThat(use(1)).isSameAs(often);
    }
    assertThat(tables()).isEqualTo(Cache.MOST_KEPT);
  }

  @Test
  void tablesTakeASixteenthOfTheBudget() {
    device.setMemoryBudget(16 << 20);
    for (int length = 100_000; length < 100_010; length++) {
      use(length);
    }
    assertThat(use(300_000)).isNotSameAs(use(300_000));
    assertThat(tables()).isEqualTo(2);
  }

  @Test
  void aPlanLastsUntilItsCallEnds() {
    plans.with(
        new Table(1),
        table -> {
          plans.close();
          assertThat(tables()).isOne();
        });
    assertThat(tables()).isZero();
  }

  @Test
  void aPlanThatFailsLeavesNothing() {
    Cache.Key<Object> failing =
        parts -> {
          throw new IllegalStateException("after " + new Table(1).make(parts));
        };
    assertThatIllegalStateException().isThrownBy(() -> plans.with(failing, plan -> {}));
    assertThat(tables()).isZero();
  }

  private Object use(int length) {
    List<Object> found = new ArrayList<>();
    plans.with(new Table(length), found::add);
    return found.get(0);
  }

  private long tables() {
    device.trim();
    Usage usage = device.usage();
    return usage.objects(Usage.Kind.BUFFER) + usage.objects(Usage.Kind.HOST_BUFFER);
  }
}
