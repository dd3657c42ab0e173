import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witness;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The calls of SegmentTest. */
public class SegmentCalls {
  static final Range ONE = Range.of(1);
  /** First, so that it sees any helper process from its start. */
  static final boolean WITNESSED = Witness.isPresent();

  static final Device DEVICE = Device.best();

  @Source("kernel void add(global const int* in, global int* out) { out[0] += in[0]; }")
  interface Adder extends Binding {
    void add(Range range, MemorySegment in, MemorySegment out);

    void add(Range range, int[] in, ByteBuffer out);

    @Name("add")
    CompletableFuture<Void> start(Range range, MemorySegment in, MemorySegment out);
  }

  static MemorySegment of(int... values) {
    return MemorySegment.ofArray(values);
  }

  static int first(MemorySegment segment) {
    return segment.get(JAVA_INT_UNALIGNED, 0);
  }

  public static void main(String[] args) {
    try (Adder adder = DEVICE.bind(Adder.class)) {
      everyKindWorks(adder);
      misuseIsRefused(adder);
      anArenaMayBeClosedUnderABackgroundCall(adder);
      anArenaThatIsClosedInsideABatchFailsAllOfIt(adder);
      aBatchKnowsWhichSegmentsAreTheSameMemory(adder);
    }
    if (Witness.isPresent()) {
      Witness.assertClean();
    }
    System.out.println("passed");
  }

  static void everyKindWorks(Adder adder) {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (MemorySegment segment :
          List.of(
              confined.allocate(1 << 20, 4096),
              confined.allocate(9).asSlice(1),
              shared.allocate(8),
              Arena.ofAuto().allocate(8),
              Arena.global().allocate(8),
              of(9, 0, 0).asSlice(4),
              of(0, 0, 0).asSlice(1, 8),
              MemorySegment.ofArray(new long[1]))) {
        adder.add(ONE, of(3), segment);
        adder.add(ONE, segment, segment);
        DEVICE.batch(
            () -> {
              adder.add(ONE, of(10), segment);
              adder.add(ONE, of(10), segment);
            });
        int[] out = {100};
        adder.start(ONE, segment.asReadOnly(), of(out)).join();
        assertThat(out).as("%s", segment).containsExactly(126);
        assertThat(segment.get(JAVA_INT_UNALIGNED, 4)).isZero();
      }
      MemorySegment out = shared.allocate(JAVA_INT);
      adder.start(ONE, of(5), out).join();
      adder.add(ONE, new int[] {1}, out.asByteBuffer().order(ByteOrder.nativeOrder()));
      assertThat(first(out)).isEqualTo(6);
    }
  }

  static void misuseIsRefused(Adder adder) {
    MemorySegment segment;
    ByteBuffer view;
    try (Arena confined = Arena.ofConfined()) {
      segment = confined.allocate(12);
      view = segment.asByteBuffer().order(ByteOrder.nativeOrder());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> adder.add(ONE, of(1), segment.asReadOnly()))
          .withMessageContainingAll("'out'", "read-only");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> adder.add(ONE, segment.asSlice(0, 8), segment.asSlice(4)))
          .withMessageContaining("overlaps");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> adder.add(ONE, of(1), segment.asSlice(0, 6)))
          .withMessageContaining("6 bytes");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> adder.start(ONE, of(1), segment))
          .withMessageContainingAll("'out'", "confined", "Arena.ofShared()");
      Runnable foreign =
          () ->
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> adder.add(ONE, segment, of(1)))
                  .withMessageContainingAll("'in'", "another thread");
      CompletableFuture.runAsync(foreign, Thread.ofPlatform()::start).join();
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> adder.add(ONE, of(1), segment))
        .withMessageContainingAll("'out'", "closed");
    assertThatIllegalStateException()
        .isThrownBy(() -> adder.add(ONE, new int[1], view))
        .withMessageContainingAll("'out'", "closed");
  }

  /** The call wins the race or fails its future, and never writes freed memory. */
  static void anArenaMayBeClosedUnderABackgroundCall(Adder adder) {
    for (int round = 0; round < 5; round++) {
      Arena shared = Arena.ofShared();
      CompletableFuture<Void> call = adder.start(ONE, of(1), shared.allocate(1 << 22));
      shared.close();
      Throwable failure = call.handle((result, error) -> error).join();
      assertThat(failure == null || failure instanceof IllegalStateException)
          .as("%s", failure)
          .isTrue();
    }
  }

  static void anArenaThatIsClosedInsideABatchFailsAllOfIt(Adder adder) {
    int[] innocent = {1};
    Runnable calls =
        () -> {
          try (Arena confined = Arena.ofConfined()) {
            adder.add(ONE, of(1), of(innocent));
            adder.add(ONE, of(1), confined.allocate(1 << 20));
          }
        };
    assertThatIllegalStateException()
        .isThrownBy(() -> DEVICE.batch(calls))
        .withMessageContaining("closed");
    assertThat(innocent).containsExactly(1);
  }

  /** The allocator gives each arena the address that the last one had. */
  static void aBatchKnowsWhichSegmentsAreTheSameMemory(Adder adder) {
    MemorySegment sum = of(0);
    MemorySegment copy = of(0);
    DEVICE.batch(
        () -> {
          for (int i = 1; i <= 10; i++) {
            try (Arena arena = Arena.ofConfined()) {
              adder.add(ONE, arena.allocateFrom(JAVA_INT, i), sum);
            }
          }
          adder.add(ONE, sum.asReadOnly(), copy);
        });
    assertThat(first(copy)).isEqualTo(55);
  }
}
