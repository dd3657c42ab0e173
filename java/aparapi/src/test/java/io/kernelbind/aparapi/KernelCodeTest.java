package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a subclass of Kernel may do, with the same result on a device and in plain Java. */
class KernelCodeTest extends Fixture {
  enum Where {
    DEVICE,
    THREADS,
    SEQUENTIAL
  }

  private int offset;

  private Device deviceOf(Where where) {
    return switch (where) {
      case DEVICE -> device;
      case THREADS -> JavaDevice.THREAD_POOL;
      case SEQUENTIAL -> JavaDevice.SEQUENTIAL;
    };
  }

  private void run(Where where, Kernel kernel, int size, int group) {
    kernel.execute(Range.create(deviceOf(where), size, group));
    assertThat(warnings).isEmpty();
    assertThat(kernel.getTargetDevice()).isEqualTo(deviceOf(where));
  }

  @ParameterizedTest
  @EnumSource
  void fieldsCapturedLocalsAndTheOuterObjectAreReadAnew(Where where) {
    int factor = where.name().length();
    var kernel =
        new Squares(2) {
          @Override
          public void run() {
            out[getGlobalId()] = factor * getGlobalId() + offset;
          }
        };
    run(where, kernel, 2, 1);
    int[] first = kernel.out;
    kernel.out = new int[3];
    offset = 100;
    run(where, kernel, 3, 1);
    assertThat(first).containsExactly(0, factor);
    assertThat(kernel.out).containsExactly(100, 100 + factor, 100 + 2 * factor);
  }

  @ParameterizedTest
  @EnumSource
  void eachItemKnowsItsPlace(Where where) {
    int[][][] places = new int[2][6][4];
    new Kernel() {
      @Override
      public void run() {
        int digits = 0;
        for (int d = 0; d < 3; d++) {
          boolean agrees =
              getGlobalId(d) == getGroupId(d) * getLocalSize(d) + getLocalId(d)
                  && getGlobalSize(d) == getNumGroups(d) * getLocalSize(d);
          digits = 100 * digits + (agrees ? 10 * getGroupId(d) + getLocalId(d) : 99);
        }
        places[getGlobalId(2)][getGlobalId(1)][getGlobalId()] = digits + 1;
      }
    }.execute(Range.create3D(deviceOf(where), 4, 6, 2, 2, 3, 1));
    assertThat(warnings).isEmpty();
    assertThat(places[0][0]).containsExactly(1, 1_00_01, 10_00_01, 11_00_01);
    assertThat(places[1][5][3]).isEqualTo(11_12_11);
  }

  @ParameterizedTest
  @EnumSource
  void eachWorkGroupHasItsOwnLocalArrays(Where where) {
    var kernel =
        new Squares(8) {
          @Local final int[] line = new int[4];
          final int[][] grid_$local$ = new int[2][2];

          @Override
          public void run() {
            int id = getLocalId();
            line[id] = getGlobalId();
            grid_$local$[id / 2][id % 2] = 10 * getGlobalId();
            localBarrier();
            out[getGlobalId()] = last(line) + grid_$local$[id % 2][id / 2];
          }

          int last(int[] values) {
            return values[values.length - 1];
          }
        };
    run(where, kernel, 8, 4);
    assertThat(kernel.out).containsExactly(3, 23, 13, 33, 47, 67, 57, 77);
  }

  @ParameterizedTest
  @EnumSource
  void eachItemHasItsOwnPrivateArraysAndNumbers(Where where) {
    var kernel =
        new Squares(8) {
          @PrivateMemorySpace(2)
          final int[] pair = new int[2];

          int[] single_$private$1;
          int scratch;
          byte base = -3;

          @Override
          public void run() {
            scratch = getGlobalId();
            fill();
            localBarrier();
            out[getGlobalId()] = pair[0] + pair[1] + single_$private$1[0] + scratch;
          }

          void fill() {
            pair[scratch % 2] = 10 * scratch;
            pair[1 - scratch % 2] = base;
            single_$private$1[0] = 100 * scratch;
          }
        };
    run(where, kernel, 8, 4);
    assertThat(kernel.out).isEqualTo(IntStream.range(0, 8).map(i -> 111 * i - 3).toArray());
    assertThat(kernel.pair).containsOnly(0);
    assertThat(kernel.scratch).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void atomicsWorkOnSharedAndLocalNumbers(Where where) {
    AtomicInteger[] numbers =
        Stream.generate(AtomicInteger::new).limit(9).toArray(AtomicInteger[]::new);
    numbers[4].set(-1);
    var kernel =
        new Squares(1) {
          @Local final AtomicInteger[] count = {new AtomicInteger(), new AtomicInteger()};

          @Override
          public void run() {
            int id = getGlobalId();
            if (getLocalId() == 0) {
              atomicSet(count[1], 0);
            }
            localBarrier();
            atomicInc(count[1]);
            localGlobalBarrier();
            atomicAdd(out, 0, atomicGet(count[1]));
            atomicSub(numbers[0], id);
            atomicDec(numbers[1]);
            atomicMin(numbers[2], -id);
            atomicMax(numbers[3], id);
            atomicAnd(numbers[4], ~(1 << id));
            atomicOr(numbers[5], 1 << id);
            atomicXor(numbers[6], 3 << id);
            if (atomicCmpXchg(numbers[7], 0, 5) == 0) {
              atomicAdd(numbers[8], 1 + atomicXchg(numbers[7], 6));
            }
          }
        };
    run(where, kernel, 8, 4);
    assertThat(kernel.out).containsExactly(32);
    assertThat(numbers)
        .extracting(AtomicInteger::get)
        .containsExactly(-28, -8, -7, 7, -256, 255, 257, 6, 6);
  }

  static final class Body {
    float position;
    float speed;
    boolean hasMoved;

    void move() {
      position += speed;
      hasMoved = speed != 0;
    }
  }

  @ParameterizedTest
  @EnumSource
  void theObjectsOfAnArrayAreReadAndWritten(Where where) {
    Body[] bodies = {new Body(), new Body()};
    bodies[1].speed = 2;
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            bodies[getGlobalId()].move();
          }
        };
    kernel.execute(Range.create(deviceOf(where), 2, 1), 3);
    assertThat(warnings).isEmpty();
    assertThat(bodies)
        .extracting(it -> it.position + " " + it.hasMoved)
        .containsExactly("0.0 false", "6.0 true");
  }

  @ParameterizedTest
  @EnumSource(names = {"DEVICE", "THREADS"})
  void theMathsIsOpenCLs(Where where) {
    float[] in = {0.25f, 8, Float.NaN};
    float[] found = new float[20];
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            float x = in[0];
            float[] all = {
              rsqrt(x),
              exp2(in[1]),
              exp10(x * 8),
              log2(in[1]),
              sinpi(2 * x),
              cospi(4 * x),
              tanpi(x),
              asinpi(4 * x),
              acospi(-4 * x),
              atanpi(4 * x),
              atan2pi(x, -x),
              mad(x, 4, 1),
              cbrt(in[1]),
              toDegrees(toRadians(x)),
              round(in[1] + x),
              popcount((int) in[1] - 1),
              clz((long) in[1]),
              nextAfter(x, 1) > x ? 1 : 0,
              Float.isNaN(in[2]) ? 1 : 0,
              hypot(3, 16 * x)
            };
            System.arraycopy(all, 0, found, 0, all.length);
          }
        };
    run(where, kernel, 1, 1);
    float[] expected = {
      2, 256, 100, 3, 1, -1, 1, 0.5f, 1, 0.25f, 0.75f, 2, 2, 0.25f, 8, 3, 60, 1, 1, 5
    };
    assertThat(found).containsExactly(expected, within(1e-4f));
  }

  @ParameterizedTest
  @EnumSource
  void onlyADeviceSkipsAMethodThatIsNotForIt(Where where) {
    List<Integer> log = new CopyOnWriteArrayList<>();
    var kernel =
        new Squares(3) {
          @Override
          public void run() {
            note(1);
            super.run();
          }

          @NoCL
          void note(int number) {
            log.add(number);
          }
        };
    run(where, kernel, 3, 1);
    assertThat(kernel.out).containsExactly(0, 1, 4);
    assertThat(log).hasSize(where == Where.DEVICE ? 0 : 3);
  }

  @ParameterizedTest
  @EnumSource
  void aBadIndexOrAZeroDivisorThrowsAndLeavesTheKernelUsable(Where where) {
    var kernel =
        new Squares(3) {
          int divisor;

          @Override
          public void run() {
            out[getGlobalId()] = 6 / divisor;
          }
        };
    assertThat(thrownBy(where, kernel, 3)).isInstanceOf(ArithmeticException.class);
    kernel.divisor = 2;
    assertThat(thrownBy(where, kernel, 4)).isInstanceOf(ArrayIndexOutOfBoundsException.class);
    run(where, kernel, 3, 1);
    assertThat(kernel.out).containsOnly(3);
  }

  @ParameterizedTest
  @EnumSource
  void localAndPrivateArraysAreCheckedToo(Where where) {
    var kernel =
        new Squares(4) {
          @Local final int[] shared = new int[3];
          final int[] own_$private$2 = new int[2];
          int limit = 1;

          @Override
          public void run() {
            shared[getGlobalId()] = 1;
            own_$private$2[min(getGlobalId(), limit)] = 1;
            out[0] = own_$private$2[0];
          }
        };
    assertThat(thrownBy(where, kernel, 4))
        .hasMessageContaining("Index 3 out of bounds for length 3");
    kernel.limit = 2;
    assertThat(thrownBy(where, kernel, 3))
        .hasMessageContaining("Index 2 out of bounds for length 2");
  }

  private Throwable thrownBy(Where where, Kernel kernel, int size) {
    Throwable thrown = catchThrowable(() -> run(where, kernel, size, 1));
    return where == Where.SEQUENTIAL
        ? thrown
        : assertThat(thrown).isInstanceOf(AparapiKernelFailedException.class).actual().getCause();
  }

  @ParameterizedTest
  @EnumSource
  void aRangeOfNoWholeGroupsIsRefusedAndAnEmptyOneDoesNothing(Where where) {
    var kernel = new Squares(10);
    assertThatThrownBy(() -> run(where, kernel, 10, 4))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("global:10 local:4");
    run(where, kernel, 0, 1);
    assertThat(kernel.out).containsOnly(0);
  }

  @Test
  void runMayBeCalledDirectly() {
    var kernel = new Squares(4);
    kernel.getKernelState().setGlobalId(0, 3);
    kernel.run();
    assertThat(kernel.out).containsExactly(0, 0, 0, 9);
  }
}
