package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Memory that is reached in two ways gives the result that plain Java would, or a refusal. */
class AliasingTest extends WithSums {
  private static final int[] ONE = {1};

  @Source("kernel void first(int2 value, global int* out) { *out = value.x; }")
  interface ByValue extends Binding {
    void first(Range range, int[] value, int[] out);
  }

  @Test
  void viewsOfOneHeapBufferAreOnePieceOfMemory() {
    for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
      ByteBuffer bytes = ByteBuffer.wrap(new byte[11], 3, 8).order(order);

      sums.both(Sums.ONE, bytes.asIntBuffer(), bytes.asIntBuffer());
      device.batch(() -> List.of(1, 2).forEach(n -> sums.bump(bytes.asIntBuffer(), 2, n)));

      assertThat(contents(bytes.asIntBuffer())).containsExactly(13, 3);
      IntBuffer tail = bytes.asIntBuffer().position(1);
      assertRefused(() -> sums.add(bytes.asIntBuffer(), tail, 1, 0), "overlaps");
    }
  }

  @Test
  void aReadOnlyViewShowsWhatABatchHasWrittenToItsArray() {
    int[] array = {0, 1, 2};
    int[] out = new int[2];
    IntBuffer tail = IntBuffer.wrap(array).position(1);

    device.batch(
        () -> {
          sums.bump(tail, 2, 10);
          sums.add(tail.asReadOnlyBuffer(), out, 2, 0);
        });

    assertThat(out).containsExactly(11, 12);
  }

  @Test
  void anArrayThatIsPassedByValueTakesItsTurn() {
    ByValue kernel = own(device.bind(ByValue.class));
    int[] value = new int[2];
    int[] out = new int[1];

    CompletableFuture<Void> call = sums.lateAsync(ONE, value, 4);
    kernel.first(Sums.ONE, value, out);
    call.join();
    assertThat(out).containsExactly(5);

    device.batch(
        () -> {
          sums.bump(value, 1, 1);
          assertThatIllegalStateException()
              .isThrownBy(() -> kernel.first(Sums.ONE, value, out))
              .withMessageContainingAll("'value'", "belongs to this batch");
        });
  }

  @Test
  void aBatchRefusesAHostArrayBesideItsViewIfEitherIsWritten() {
    HostArray<int[]> host = onHost(0);
    DeviceArray<int[]> other = onDevice(0);

    for (Runnable write : List.<Runnable>of(() -> sums.bump(host, 1, 1), () -> host.fill(2))) {
      device.batch(
          () -> {
            write.run();
            assertRefused(() -> sums.add(host.bytes(), other, 1, 0), "overlaps");
            assertThatIllegalStateException().isThrownBy(() -> other.write(host.bytes()));
          });
    }
    device.batch(
        () -> {
          sums.bump(host.bytes(), 1, 1);
          assertRefused(() -> sums.bump(host, 1, 1), "overlaps");
          assertThatIllegalStateException().isThrownBy(host::read);
          assertThatIllegalStateException().isThrownBy(() -> host.copyTo(other));
        });
    device.batch(
        () -> {
          sums.add(host, new int[1], 1, 0);
          sums.add(host.bytes(), other, 1, 0);
        });

    assertThat(other.read()).containsExactly(3);
  }

  @Test
  void fillAndCopyWaitForACallThatWritesAView() {
    HostArray<int[]> host = onHost(0);
    DeviceArray<int[]> copy = onDevice(0);

    CompletableFuture<Void> first = sums.lateAsync(ONE, host.bytes(), 1);
    host.copyTo(copy);
    CompletableFuture<Void> second = sums.lateAsync(ONE, host.bytes(), 2);
    host.fill(7);
    CompletableFuture.allOf(first, second).join();

    assertThat(copy.read()).containsExactly(2);
    assertThat(host.read()).containsExactly(7);
  }
}
