package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.In;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Witness;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Arrays and NIO buffers as arguments: directions, bounds, byte order and aliasing. */
class JavaMemoryTest extends WithSums {
  interface Directed extends Binding {
    void add(Range range, int[] in, int[] out, int n, int amount);

    @Name("bump")
    void bumpOut(Range range, @Out int[] data, int n, int amount);

    @Name("bump")
    void bumpIn(Range range, @In int[] data, int n, int amount);

    @Name("bump")
    void bumpBoth(Range range, @In @Out int[] data, int n, int amount);
  }

  private static void assertMoved(Binding binding, long up, long down) {
    List<Profile.Call> calls = binding.profile().latest();
    Profile.Call last = calls.get(calls.size() - 1);
    assertThat(List.of(last.bytesUp(), last.bytesDown())).containsExactly(up, down);
  }

  @Test
  void marksAndConstDecideWhatMoves() {
    Directed directed = own(device.bind(Directed.class, Program.of(Sums.class)));
    Range range = Everyday.over(2);
    int[] data = {5, 5, 5};

    directed.add(range, new int[] {1, 2}, data, 2, 10);
    assertThat(data).containsExactly(11, 12, 5);
    assertMoved(directed, 20, 12);

    directed.bumpBoth(range, data, 2, 1);
    assertThat(data).containsExactly(12, 13, 5);

    directed.bumpIn(range, data, 0, 1);
    assertMoved(directed, 12, 0);

    directed.bumpOut(range, data, 2, 1);
    assertThat(data).containsExactly(1, 1, 0);
    assertMoved(directed, 0, 12);
  }

  @Test
  void theDriverMovesOnlyWhatTheDirectionsAsk() {
    System.setProperty("kernelbind.transfer", way.isEmpty() ? "chunked" : way);
    Sums copying = own(device.bind(Sums.class));
    Witness.set("reset");
    copying.add(new int[1000], Arg.out(new int[3000]), 1000, 1);
    assertThat(Witness.count("bytes.up")).isEqualTo(4000);
    assertThat(Witness.count("bytes.down")).isEqualTo(12_000);
  }

  @Test
  void anOutputIsZerosThoughItsMemoryHasBeenUsedBefore() {
    for (int length : new int[] {3, 50_000, 1_200_000}) {
      int[] data = count(1, length);
      sums.bump(data, length, 1);
      sums.bump(Arg.out(data), 1, 7);
      int[] expected = new int[length];
      expected[0] = 7;
      assertThat(Arrays.mismatch(data, expected)).isEqualTo(-1);
    }
  }

  @Test
  void emptyMemoryAndAnEmptyRangeAreFine() {
    int[] data = {1};
    for (Object empty :
        List.of(
            new int[0],
            IntBuffer.allocate(0),
            direct(),
            direct(1).position(1),
            onDevice(),
            onHost())) {
      sums.add(Everyday.over(1), empty, empty, 0, 1);
      sums.add(Everyday.over(1), data, Arg.out(empty), 0, 1);
    }
    sums.bump(Range.of(0), data, 1, 1);
    assertThat(data).containsExactly(1);
    assertRefused(() -> sums.bump(Range.of(0), null, 0, 0), "Sums.bump", "'data'", "null");
  }

  @Test
  void aBufferCountsFromPositionToLimitAndKeepsBoth() {
    List<IntBuffer> buffers =
        List.of(
            IntBuffer.allocate(5),
            IntBuffer.allocate(9).slice(3, 5),
            direct(new int[5]),
            ByteBuffer.allocate(20).asIntBuffer(),
            ByteBuffer.allocateDirect(20).asIntBuffer(),
            ByteBuffer.allocateDirect(21).position(1).order(ByteOrder.nativeOrder()).asIntBuffer());
    for (IntBuffer buffer : buffers) {
      buffer.put(0, count(1, 5)).position(1).limit(4);
      sums.bump(buffer, 3, 10);
      assertThat(contents(buffer)).as("%s", buffer).containsExactly(1, 12, 13, 14, 5);
      sums.bump(Arg.out(buffer), 1, 10);
      assertThat(contents(buffer)).as("%s", buffer).containsExactly(1, 10, 0, 0, 5);
      assertThat(List.of(buffer.position(), buffer.limit())).containsExactly(1, 4);
    }
  }

  @Test
  void aBigEndianFloatBufferHoldsFloats() {
    for (ByteBuffer bytes : List.of(ByteBuffer.allocate(4), ByteBuffer.allocateDirect(4))) {
      FloatBuffer floats = bytes.order(ByteOrder.BIG_ENDIAN).asFloatBuffer().put(0, 1f);
      sums.twice(Sums.ONE, floats);
      assertThat(floats.get(0)).isEqualTo(2f);
    }
  }

  @Test
  void aDefaultByteBufferServesForBytesAlone() {
    for (ByteBuffer bytes : List.of(ByteBuffer.allocate(4), ByteBuffer.allocateDirect(4))) {
      sums.invert(Sums.ONE, bytes);
      assertThat(bytes.getInt(0)).isEqualTo(0xFF000000);

      assertRefused(() -> sums.twice(Sums.ONE, bytes), "'x'", "big-endian", "nativeOrder");
      sums.twice(Sums.ONE, bytes.order(ByteOrder.nativeOrder()).putFloat(0, 1f));
      assertThat(bytes.getFloat(0)).isEqualTo(2f);
      assertRefused(() -> sums.twice(Sums.ONE, bytes.limit(3)), "3 bytes");
    }
  }

  @Test
  void aReadOnlyBufferServesAsInputAlone() {
    for (IntBuffer buffer : List.of(IntBuffer.wrap(new int[] {4}), direct(4))) {
      IntBuffer readOnly = buffer.asReadOnlyBuffer();
      int[] out = new int[1];
      sums.add(readOnly, out, 1, 1);
      assertThat(out).containsExactly(5);
      sums.bump(Arg.in(readOnly), 0, 1);

      assertRefused(() -> sums.bump(readOnly, 1, 1), "Sums.bump", "'data'", "read-only", "@In");
      assertRefused(() -> sums.bump(Arg.out(readOnly), 1, 1), "read-only");
      assertThat(buffer.get(0)).isEqualTo(4);
    }
  }

  @Test
  void memoryThatIsPassedTwiceIsOnePiece() {
    int[] array = {1};
    sums.both(Sums.ONE, array, array);
    sums.both(Sums.ONE, IntBuffer.wrap(array), array);
    assertThat(array).containsExactly(210);
    sums.add(array, Arg.out(array), 1, 1);
    assertThat(array).containsExactly(211);

    IntBuffer buffer = direct(1);
    sums.both(Sums.ONE, buffer, buffer.duplicate());
    sums.add(buffer.asReadOnlyBuffer(), buffer, 1, 1);
    assertThat(buffer.get(0)).isEqualTo(21);
  }

  @Test
  void aPartialOverlapIsRefusedIfEitherSideIsWritten() {
    for (IntBuffer whole : List.of(IntBuffer.wrap(count(1, 4)), direct(count(1, 4)))) {
      assertRefused(
          () -> sums.add(whole.slice(0, 3), whole.slice(1, 3), 3, 1), "'out'", "overlaps", "'in'");
      assertRefused(() -> sums.add(whole, whole.slice(3, 1), 1, 1), "overlaps");

      sums.add(whole.slice(0, 3), Arg.in(whole.slice(1, 3)), 0, 1);
      sums.add(whole.slice(0, 2), whole.slice(2, 2), 2, 10);
      assertThat(contents(whole)).containsExactly(1, 2, 11, 12);
    }
  }

  @Test
  void aKernelSeesAnArrayAsItIsAtEachCall() {
    int[] in = new int[100_000];
    int[] out = new int[in.length];
    for (int round = 0; round < 10; round++) {
      in[in.length - 1] = round;
      sums.add(in, out, in.length, 1);
      assertThat(out[in.length - 1]).isEqualTo(round + 1);
      if (round == 7) {
        sums.release(in);
      }
    }
  }
}
