package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceMath;
import io.kernelbind.Item;
import io.kernelbind.Parallel;
import io.kernelbind.Placement;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Witnessed;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What Parallel offers to code that runs the kernels of others. */
@Witnessed
class FrameworksTest {
  private final Device device = Device.best();
  private final Parallel parallel = Parallel.on(device, Program::deviceMath);

  static final class ByName implements Placement.Rule {
    @Override
    public Placement.Home homeOf(Field field) {
      return field.getName().startsWith("own")
          ? Placement.Home.ITEM
          : field.getName().startsWith("group") ? Placement.Home.GROUP : Placement.Home.ALL;
    }

    @Override
    public int lengthOf(Field field) {
      return field.getName().equals("ownHuge") ? 1 << 20 : 2;
    }

    @Override
    public boolean omits(Method method) {
      return method.getName().equals("log");
    }
  }

  @Placement(ByName.class)
  abstract static class Task implements Runnable {
    final int[] out = new int[4];
    int[] ownPair;
    int[] ownHuge;
    int ownCount = 5;
    int[][] groupRows = new int[1][2];

    void log() {
      System.out.println(ownCount);
    }
  }

  @AfterEach
  void close() {
    parallel.close();
  }

  @Test
  void fieldsLieWhereTheirRuleSays() {
    var task =
        new Task() {
          @Override
          public void run() {
            int id = Item.globalId(0);
            ownPair[1] += id;
            ownCount += id;
            groupRows[0][Item.localId(0)] = id;
            log();
            Item.barrier();
            out[id] = 100 * ownCount + 10 * ownPair[1] + groupRows[0][1 - Item.localId(0)];
          }
        };
    parallel.forEach(Range.of(4).local(2), task);
    assertThat(task.out).containsExactly(501, 610, 723, 832);
    assertThat(task.ownCount).isEqualTo(5);
    assertThat(task.groupRows[0]).containsOnly(0);
    assertThat(parallel.limits(task).localMemory()).isGreaterThanOrEqualTo(8);
  }

  @Test
  void whatCannotLieThereIsRefused() {
    var task =
        new Task() {
          @Override
          public void run() {
            groupRows[0][0] = 1;
          }
        };
    task.groupRows = new int[][] {{1}, {1, 2}};
    assertThatThrownBy(() -> parallel.limits(task))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("equally long");
    Task greedy =
        new Task() {
          @Override
          public void run() {
            ownHuge[0] = 1;
          }
        };
    assertThatThrownBy(() -> parallel.limits(greedy)).hasMessageContaining("with ownHuge");
  }

  @Test
  void aKeeperStandsCopiesInForTheArraysThatItChooses() {
    int[] in = {1, 2};
    int[] out = new int[2];
    Runnable body = () -> out[Item.globalId(0)] += in[Item.globalId(0)];
    try (DeviceArray<int[]> copy = device.upload(new int[] {10, 20})) {
      parallel.forEach(Range.of(2), body, (array, path, isWritten) -> isWritten ? copy : null);
      assertThat(copy.read()).containsExactly(11, 22);
      assertThat(out).containsOnly(0);
      assertThatThrownBy(
              () ->
                  parallel.forEach(Range.of(2), body, (array, path, isWritten) -> copy.slice(0, 1)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("has 4 bytes, and the array has 8");
    }
  }

  @Test
  void whatIsOnlyForTheJvmIsNotTranslated() {
    String[] said = new String[1];
    Runnable body =
        () -> {
          if (!Item.isOnDevice()) {
            said[0] = Thread.currentThread().getName();
          }
        };
    parallel.forEach(Range.of(1), body);
    assertThat(said[0]).isNull();
    Parallel.onJvm().forEach(Range.of(1), body);
    assertThat(said[0]).isNotNull();
  }

  @Test
  void theDevicesMathsKeepsNaNAndAgreesWithTheJvms() {
    double[] x = {0.125, 0.75, -2.5, 3, Double.NaN};
    double[][] onDevice = functionsOf(x, parallel);
    double[][] onJvm = functionsOf(x, Parallel.onJvm());
    for (int i = 0; i < x.length; i++) {
      assertThat(onDevice[i]).as("of %s", x[i]).containsExactly(onJvm[i], within(1e-9));
    }
    assertThat(DeviceMath.log2(1 << 29)).isEqualTo(29);
  }

  private static double[][] functionsOf(double[] x, Parallel where) {
    double[][] y = new double[x.length][7];
    where.forEach(
        x.length,
        i -> {
          y[i][0] = DeviceMath.rsqrt(x[i]);
          y[i][1] = DeviceMath.log2(x[i]);
          y[i][2] = DeviceMath.sinpi(x[i]);
          y[i][3] = DeviceMath.cospi(x[i]);
          y[i][4] = DeviceMath.exp10(x[i]);
          y[i][5] = DeviceMath.atan2pi(x[i], -1);
          y[i][6] = Double.isNaN(x[i]) ? 1 : 0;
        });
    return y;
  }
}
