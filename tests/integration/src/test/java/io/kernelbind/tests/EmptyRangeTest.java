package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.HostArray;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Over;
import io.kernelbind.Source;
import io.kernelbind.Whole;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An output starts as zeros even if no work-item runs. */
class EmptyRangeTest extends WithSums {
  @Source(
      "kernel void count(global const uchar* text, global int* counts) {"
          + " atomic_inc(counts + (text[get_global_id(0)] & 3)); }")
  interface Counter extends Binding {
    void count(@Over byte[] text, @Out Object counts);

    @Name("count")
    CompletableFuture<Void> start(@Over byte[] text, @Out int[] counts);

    @Name("count")
    void add(@Over byte[] text, int[] counts);

    @Each("(c, counts) -> { atomic_inc(counts + (c & 3)); }")
    void each(byte[] text, @Whole @Out int[] counts);
  }

  private static final byte[] EMPTY = {};

  @ParameterizedTest
  @ValueSource(ints = {4, 1 << 21})
  void inEveryKindOfCall(int length) {
    Counter counter = own(device.bind(Counter.class));
    List<java.util.function.Consumer<int[]>> calls =
        List.of(
            counts -> counter.count(EMPTY, counts),
            counts -> counter.each(EMPTY, counts),
            counts -> counter.start(EMPTY, counts).join(),
            counts -> device.batch(() -> counter.count(EMPTY, counts)),
            counts ->
                device.batch(
                    () -> {
                      counter.add(new byte[] {1}, counts);
                      counter.count(EMPTY, counts);
                    }));
    for (var call : calls) {
      int[] counts = count(1, length);
      call.accept(counts);
      assertThat(IntStream.of(counts).distinct()).containsExactly(0);
    }
  }

  @Test
  void inEveryKindOfMemoryAndNothingElseChanges() {
    Counter counter = own(device.bind(Counter.class));
    DeviceArray<int[]> array = onDevice(1, 2, 3, 4, 5, 6);
    HostArray<int[]> host = onHost(1, 2, 3, 4);
    var buffer = direct(1, 2, 3, 4);
    int[] kept = {1, 2, 3, 4};
    Stream.of(array.slice(1, 4), host, buffer).forEach(counts -> counter.count(EMPTY, counts));
    counter.add(EMPTY, kept);
    assertThat(array.read()).containsExactly(1, 0, 0, 0, 0, 6);
    assertThat(host.read()).containsOnly(0);
    assertThat(contents(buffer)).containsOnly(0);
    assertThat(kept).containsExactly(1, 2, 3, 4);
  }
}
