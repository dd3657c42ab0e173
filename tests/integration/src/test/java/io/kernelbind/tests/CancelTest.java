package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code cancel} says what has become of a background call. */
@Witnessed
class CancelTest {
  @Source(
      """
      kernel void slow(global int* y, global int* count, int turns) {
        uint noise = get_global_id(0) + 1;
        for (int i = 0; i < turns; i++) { noise ^= noise << 13; noise ^= noise >> 17; noise ^= noise << 5; }
        y[get_global_id(0)] = noise == 0 ? 2 : 1;
        if (get_global_id(0) == 0) *count = 1;
      }
      """)
  interface Slow extends Binding {
    CompletableFuture<Void> slow(@Over @Split int[] y, DeviceArray<int[]> count, int turns);

    @Name("slow")
    CompletableFuture<Void> whole(@Over int[] y, DeviceArray<int[]> count, int turns);
  }

  private final Scope scope = Device.best().scope();
  private Slow slow;
  private DeviceArray<int[]> count;

  @BeforeEach
  void bind() {
    System.setProperty("kernelbind.memory", "64k");
    System.setProperty("kernelbind.transfer", "staged");
    slow = scope.bind(Slow.class);
    count = scope.allocate(int[].class, 1);
  }

  @AfterEach
  void close() {
    scope.close();
  }

  @Test
  void aWholeCallCannotBeStoppedAndKeepsItsResult() {
    int[] y = new int[64];
    CompletableFuture<Void> call = slow.whole(y, count, 300_000);
    assertThat(call.cancel(true)).isFalse();
    call.join();
    assertThat(y).containsOnly(1);
  }

  @Test
  void whatAStoppedCallWasWritingOnTheDeviceThrows() {
    CompletableFuture<Void> call = slow.slow(new int[1 << 22], count, 5000);
    assertThat(call.cancel(true)).isTrue();
    assertThatThrownBy(count::read)
        .isInstanceOf(IllegalStateException.class)
        .hasCauseInstanceOf(CancellationException.class);
  }

  @Test
  void aRaceWithTheEndLosesNoResultAndWritesNothingLate() {
    var random = new Random(5);
    for (int round = 0; round < Scale.of(60, 2000); round++) {
      int[] y = new int[1 << 15];
      count.fill(0);
      long until = Witness.count("calls.clEnqueueNDRangeKernel") + random.nextInt(20);
      CompletableFuture<Void> call = slow.slow(y, count, 1);
      while (!call.isDone() && Witness.count("calls.clEnqueueNDRangeKernel") < until) {
        Thread.onSpinWait();
      }
      if (call.cancel(true)) {
        assertThat(call).isCancelled();
      } else {
        assertThat(call).isCompleted();
        assertThat(IntStream.of(y).distinct()).containsExactly(1);
        assertThat(count.read()).containsExactly(1);
      }
      Arrays.fill(y, -1);
      count.fill(0); // It would wait for the call.
      assertThat(IntStream.of(y).distinct()).containsExactly(-1);
    }
  }
}
