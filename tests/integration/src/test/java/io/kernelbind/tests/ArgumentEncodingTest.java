package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;
import io.kernelbind.Program;
import io.kernelbind.testing.Witness;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.junit.jupiter.api.Test;

/** Memory that reaches a kernel in two encodings, inside a value, or against its declaration. */
class ArgumentEncodingTest extends WithSums {
  private static final Program PROGRAM =
      Program.of(
          """
          typedef struct { char a; int b; } Loose;
          typedef struct __attribute__((packed, aligned(8))) { char a; int b; } Packed;
          typedef struct { int values[1]; } Holder;
          kernel void layouts(global const Loose* x, global const Packed* y, global int* out) {
            out[0] = x->b; out[1] = y->b;
          }
          kernel void orders(global const int* x, global const int* y, global int* out) {
            out[0] = x[0]; out[1] = y[0];
          }
          kernel void cast(global const int* x) { ((global int*) x)[0] += 1; }
          kernel void byValue(Holder holder, global int* out) { out[0] = holder.values[0]; }
          kernel void byPointer(global const Holder* holder, global int* out) {
            out[0] = holder->values[0];
          }
          """);

  record Pair(byte a, int b) {}

  record Holder(int[] values) {}

  private final int[] out = new int[2];

  private Kernel kernel(String name) {
    return own(device.load(PROGRAM)).kernel(name);
  }

  @Test
  void oneRecordArrayIsEncodedForEachLayout() {
    Pair[] pairs = {new Pair((byte) 1, 7)};
    Kernel layouts = kernel("layouts");
    layouts.call(Sums.ONE, pairs, pairs, out);
    assertThat(out).containsExactly(7, 7);

    int[] batched = new int[2];
    device.batch(() -> layouts.call(Sums.ONE, pairs, pairs, batched));
    assertThat(batched).containsExactly(7, 7);
  }

  @Test
  void oneBufferIsEncodedForEachByteOrder() {
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {0, 0, 0, 0, 7}).position(1);
    IntBuffer big = bytes.order(ByteOrder.BIG_ENDIAN).asIntBuffer();
    IntBuffer little = bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    kernel("orders").call(Sums.ONE, big, little, out);
    assertThat(out).containsExactly(7, 7 << 24);
  }

  @Test
  void inOutBringsBackWhatAKernelWritesThroughConst() {
    int[] data = {1};
    Kernel cast = kernel("cast");
    cast.call(Sums.ONE, Arg.inOut(data));
    device.batch(() -> cast.call(Sums.ONE, Arg.inOut(data)));
    assertThat(data).containsExactly(3);
  }

  @Test
  void anArrayInsideARecordWaitsForTheBackgroundCallThatWritesIt() {
    Kernel byValue = kernel("byValue");
    Kernel byPointer = kernel("byPointer");
    var holder = new Holder(new int[1]);
    byValue.call(Sums.ONE, holder, out);
    byPointer.call(Sums.ONE, new Holder[] {holder}, out);

    var first = sums.lateAsync(new int[] {1}, holder.values(), 1);
    byValue.call(Sums.ONE, holder, out);
    assertThat(out[0]).isEqualTo(2);
    var second = sums.lateAsync(new int[] {2}, holder.values(), 1);
    byPointer.call(Sums.ONE, new Holder[] {holder}, out);
    assertThat(out[0]).isEqualTo(3);
    first.join();
    second.join();
  }

  @Test
  void anArrayInsideARecordIsRefusedWhileABatchWritesIt() {
    Kernel byValue = kernel("byValue");
    var holder = new Holder(new int[1]);
    device.batch(
        () -> {
          sums.bump(holder.values(), 1, 1);
          assertThatIllegalStateException()
              .isThrownBy(() -> byValue.call(Sums.ONE, holder, out))
              .withMessageContainingAll("'holder'", "belongs to this batch");
        });
  }

  /** OpenCL does not define a kernel that writes a buffer beside one of its sub-buffers. */
  @Test
  void aSliceAtTheStartIsASubBufferToo() {
    DeviceArray<int[]> array = onDevice(count(1, 2 * step()));
    Witness.set("reset");
    sums.both(Sums.ONE, array.slice(0, step()), array.slice(step(), step()));
    assertThat(Witness.count("created.sub_buffer")).isEqualTo(2);
    assertThat(array.read()).startsWith(2).contains(10 * (step() + 1));
  }
}
