import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceImage;
import io.kernelbind.DeviceImage.Channel;
import io.kernelbind.DeviceImage.Order;
import io.kernelbind.DeviceImage.Shape;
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
import java.util.stream.IntStream;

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
    arraysAndImagesAreWrittenAndRead();
    aBadSegmentChangesNoArray();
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

  /** The larger size is copied a window at a time from a shared arena. */
  static void arraysAndImagesAreWrittenAndRead() {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (int length : new int[] {0, 4, 5 << 20}) {
        int[] values = IntStream.range(0, length).map(i -> 3 * i + 1).toArray();
        for (Arena arena : List.of(confined, shared, Arena.ofAuto())) {
          MemorySegment from = arena.allocateFrom(JAVA_INT, values);
          MemorySegment into = arena.allocate(JAVA_INT, length);
          try (DeviceArray<int[]> array = DEVICE.allocate(int[].class, length + 1)) {
            array.write(1, from);
            array.read(1, into);
            assertThat(into.mismatch(of(values))).isEqualTo(-1);
            assertThat(array.read()[0]).isZero();
            into.fill((byte) 0);
            DEVICE.batch(
                () -> {
                  array.write(0, from.asReadOnly());
                  array.read(0, into);
                });
            assertThat(into.mismatch(of(values))).isEqualTo(-1);
          }
        }
      }
      if (DEVICE.hasImages()) {
        try (DeviceImage image =
            DEVICE.allocateImage(Shape.of2D(2, 1), Order.RGBA, Channel.UNSIGNED_INT8)) {
          int[] pixels = new int[2];
          image.write(shared.allocateFrom(JAVA_INT, 7, 9));
          image.read(of(pixels));
          assertThat(pixels).containsExactly(7, 9);
        }
      }
    }
  }

  static void aBadSegmentChangesNoArray() {
    try (DeviceArray<int[]> array = DEVICE.upload(new int[] {1, 2})) {
      Arena closed = Arena.ofShared();
      MemorySegment gone = closed.allocate(8);
      closed.close();
      assertThatIllegalStateException().isThrownBy(() -> array.write(0, gone));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> array.write(0, of(0, 0).asSlice(2)))
          .withMessageContaining("6 bytes");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> array.read(0, of(0).asReadOnly()))
          .withMessageContaining("read-only");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> array.write(0, new float[1]))
          .withMessageContaining("float[] is no int[]");
      assertThatThrownBy(() -> array.write(1, of(0, 0))).hasMessageContaining("2");
      assertThat(array.read()).containsExactly(1, 2);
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
