package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Range;
import io.kernelbind.Rect;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Witness;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a failed call was writing is never taken for a result. */
@InProcess("the faults are counted in one process")
class FailedCallTest extends WithSums {
  private static final String FAIL_THE_KERNEL = "fail_command=1,-59,once,clEnqueueNDRangeKernel";

  private static void assertRubbish(Throwable cause, Runnable use) {
    assertThatThrownBy(use::run)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("write it again")
        .cause()
        .isSameAs(cause);
  }

  @Test
  void itsOutputsThrowUntilTheyAreWrittenAndItsInputsAreSound() {
    DeviceArray<int[]> in = onDevice(1, 2);
    DeviceArray<int[]> out = onDevice(3, 4);
    Witness.set(FAIL_THE_KERNEL);
    Throwable failure = catchThrowable(() -> sums.add(in, out, 2, 1));
    assertThat(failure).isInstanceOf(DeviceException.class);

    assertThat(in.read()).containsExactly(1, 2);
    assertRubbish(failure, out::read);
    assertRubbish(failure, () -> out.copyTo(in));
    assertRubbish(failure, () -> sums.bump(out, 2, 1));
    assertRubbish(failure, () -> sums.lateAsync(out, in, 1).join());
    assertRubbish(failure, () -> device.batch(() -> sums.bump(out, 2, 1)));

    out.slice(0, 1).fill(5);
    assertThat(out.slice(0, 1).read()).containsExactly(5);
    assertRubbish(failure, out::read);
    sums.add(in, Arg.out(out), 2, 1);
    assertThat(out.read()).containsExactly(2, 3);
  }

  @Test
  void backgroundCallsThatFollowItFailToo() {
    DeviceArray<int[]> first = onDevice(1, 0);
    DeviceArray<int[]> second = onDevice(0, 0);
    DeviceArray<int[]> third = onDevice(0, 0);
    Witness.set(FAIL_THE_KERNEL);
    var failing = sums.lateAsync(first, second, 1);
    Throwable later = catchThrowable(() -> sums.lateAsync(second, Arg.out(third), 1).join());
    Throwable failure = catchThrowable(failing::join).getCause();

    assertThat(failure).isInstanceOf(DeviceException.class);
    assertThat(later).rootCause().isSameAs(failure);
    assertRubbish(failure, second::read);
  }

  @Test
  void allThatAFailedBatchWroteIsInDoubt() {
    DeviceArray<int[]> first = onDevice(1);
    DeviceArray<int[]> second = onDevice(2);
    Witness.set(FAIL_THE_KERNEL.replace("=1,", "=2,"));
    Throwable failure =
        catchThrowable(
            () -> device.batch(() -> List.of(first, second).forEach(it -> sums.bump(it, 1, 1))));
    assertRubbish(failure, first::read);
    assertRubbish(failure, second::read);
  }

  @Test
  void aBackgroundCallThatFindsNoRoomSpoilsWhatItsCallerExpectsOfIt() {
    System.setProperty("kernelbind.memory", "1m");
    DeviceArray<int[]> out = onDevice(0, 0);
    Throwable failure = catchThrowable(sums.lateAsync(new int[1 << 20], out, 1)::join).getCause();
    assertThat(failure).isInstanceOf(DeviceException.class);
    assertRubbish(failure, out::read);
  }

  @Test
  void rectanglesAndSingleElementsMendWhatTheyWrite() {
    DeviceArray<int[]> data = onDevice(new int[8]);
    Witness.set(FAIL_THE_KERNEL);
    Throwable failure = catchThrowable(() -> sums.bump(data, 8, 1));
    Rect left = Rect.of(0, 0, 2, 2);
    data.write(left, 4, new int[] {1, 2, 5, 6});
    int[] part = new int[4];
    data.read(left, 4, part);
    assertThat(part).containsExactly(1, 2, 5, 6);
    for (int index : new int[] {7, 2, 6, 3}) {
      assertRubbish(failure, data::read);
      data.slice(index, 1).fill(index + 1);
    }
    assertThat(data.read()).isEqualTo(count(1, 8));
  }

  @Test
  void aCallThatIsRefusedSpoilsNothing() {
    DeviceArray<int[]> data = onDevice(1, 2);
    assertRefused(() -> sums.bump(Range.of(10).local(3), data, 2, 1), "local size");
    assertThat(data.read()).containsExactly(1, 2);
  }

  @Test
  void memoryThatAKernelMayStillWriteGoesToNoOtherCall() {
    sums.bump(new int[100], 100, 1);
    long before = Witness.count("created.buffer");
    sums.bump(new int[100], 100, 1);
    assertThat(Witness.count("created.buffer")).as("with a pool that is trusted").isEqualTo(before);

    Witness.set("fail=1,-59,onward,clFinish;fail=1,-59,onward,clWaitForEvents");
    assertThatThrownBy(() -> sums.bump(new int[100], 100, 1)).isInstanceOf(DeviceException.class);
    Witness.set("clear");
    int[] data = new int[100];
    sums.bump(data, 100, 1);
    assertThat(data).containsOnly(1);
    assertThat(Witness.count("created.buffer")).isGreaterThan(before);
    Witness.set("forgive");
  }

  @Test
  void aCallThatFailsAtOnceStillComesAfterThoseInFlight() {
    System.setProperty("kernelbind.memory", "1m");
    DeviceArray<int[]> x = onDevice(5);
    DeviceArray<int[]> y = onDevice(0);
    int[] tooLarge = new int[1 << 20];
    var writing = sums.lateAsync(Sums.ONE, new int[] {1}, Arg.out(x), 1, 20 * Sums.TURNS);
    var reading = sums.lateAsync(x, y, 1);
    Throwable failure = catchThrowable(sums.lateAsync(tooLarge, x, 1)::join).getCause();

    writing.join();
    reading.join();
    assertThat(y.read()).containsExactly(3);
    assertRubbish(failure, x::read);
  }
}
