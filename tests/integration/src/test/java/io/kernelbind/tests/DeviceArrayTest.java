package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Kernel;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Device arrays, host arrays and their slices. */
class DeviceArrayTest extends WithSums {
  record Triple(int a, int b, int c) {}

  private List<DeviceArray<int[]>> bothKinds(int... values) {
    return List.of(onDevice(values), onHost(values));
  }

  private <A> List<DeviceArray<A>> bothKinds(Class<A> type, long length) {
    return List.of(own(device.allocate(type, length)), own(device.allocateHost(type, length)));
  }

  @Test
  void anArrayStartsAsZerosThoughItsMemoryHasBeenUsedBefore() {
    bothKinds(count(1, 5000)).forEach(DeviceArray::dispose);
    for (DeviceArray<int[]> array : bothKinds(int[].class, 5000)) {
      assertThat(array.length()).isEqualTo(5000);
      assertThat(array.device()).isEqualTo(device);
      assertThat(array.read()).hasSize(5000).containsOnly(0);
    }
  }

  @Test
  void anArrayBelongsToItsDeviceAndNotToABinding() {
    for (DeviceArray<int[]> array : bothKinds(1, 2, 3)) {
      try (Sums other = device.bind(Sums.class)) {
        other.bump(array, 3, 10);
      }
      device.trim();
      sums.bump(array, 2, 10);
      assertThat(array.read()).containsExactly(21, 22, 13);
      sums.bump(Arg.out(array), 1, 7);
      assertThat(array.read()).containsExactly(7, 0, 0);
    }
  }

  @Source("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }")
  interface Floats extends Binding {
    void twice(Range range, DeviceArray<float[]> x);
  }

  @Test
  void anUncheckedCastDoesNotGetAnotherTypePastTheDeclaredOne() {
    DeviceArray<int[]> ints = onDevice(1, 2);
    @SuppressWarnings("unchecked")
    var disguised = (DeviceArray<float[]>) (DeviceArray<?>) ints;
    try (Floats floats = device.bind(Floats.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> floats.twice(Range.of(2), disguised))
          .withMessageContainingAll("'x'", "DeviceArray<int[]>", "use DeviceArray<float[]>");
    }
    assertThat(ints.read()).containsExactly(1, 2);
  }

  @Test
  void partsMoveToAndFromArraysAndBuffers() {
    for (DeviceArray<int[]> array : bothKinds(int[].class, 6)) {
      array.write(direct(count(1, 6)).asReadOnlyBuffer());
      array.write(1, new int[] {0, 0, 20, 0}, 2, 1);
      array.write(2, IntBuffer.wrap(new int[] {0, 30}).position(1));
      array.write(3, ByteBuffer.allocate(4).asIntBuffer().put(0, 40));
      array.write(4, ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).putInt(0, 50));
      array.write(6, new int[0], 0, 0);
      assertThat(array.read()).containsExactly(1, 20, 30, 40, 50, 6);

      int[] part = {-1, -1, -1, -1};
      array.read(4, part, 1, 2);
      assertThat(part).containsExactly(-1, 50, 6, -1);
      IntBuffer bigEndian = ByteBuffer.allocateDirect(12).asIntBuffer().position(1);
      array.read(1, bigEndian);
      assertThat(contents(bigEndian)).containsExactly(0, 20, 30);
      assertThat(bigEndian.position()).isEqualTo(1);
    }
  }

  @Test
  void aLargeArrayGoesUpAndComesDownWhole() {
    int[] values = count(1, 3_000_001);
    for (DeviceArray<int[]> array : bothKinds(values)) {
      sums.bump(array, values.length, 1);
      assertThat(Arrays.mismatch(array.read(), count(2, values.length))).isEqualTo(-1);
    }
  }

  private <A> void assertFills(Class<A> type, Object value, A expected) {
    for (DeviceArray<A> array : bothKinds(type, 5)) {
      array.slice(1, 3).fill(value);
      assertThat(array.read()).isEqualTo(expected);
    }
  }

  @Test
  void fillTakesAnElementOfAnyTypeOrAnIntThatFits() {
    assertFills(boolean[].class, true, new boolean[] {false, true, true, true, false});
    assertFills(byte[].class, -3, new byte[] {0, -3, -3, -3, 0});
    assertFills(char[].class, 'x', new char[] {0, 'x', 'x', 'x', 0});
    assertFills(short[].class, 300, new short[] {0, 300, 300, 300, 0});
    assertFills(long[].class, -1, new long[] {0, -1, -1, -1, 0});
    assertFills(float[].class, 0.5f, new float[] {0, 0.5f, 0.5f, 0.5f, 0});
    assertFills(double[].class, 7, new double[] {0, 7, 7, 7, 0});
    Triple zero = new Triple(0, 0, 0);
    Triple some = new Triple(1, 2, 3);
    assertFills(Triple[].class, some, new Triple[] {zero, some, some, some, zero});

    assertRefused(() -> own(device.allocate(byte[].class, 1)).fill(300), "300", "byte[]");
    assertRefused(() -> own(device.allocate(float[].class, 1)).fill(0.1), "Double", "float[]");
  }

  @Test
  void copiesGoBetweenBothKindsAndMayOverlap() {
    for (DeviceArray<int[]> from : bothKinds(1, 2, 3, 4, 5)) {
      for (DeviceArray<int[]> to : bothKinds(0, 0, 0)) {
        from.slice(2, 2).copyTo(to.slice(1, 2));
        assertThat(to.read()).containsExactly(0, 3, 4);
        assertRefused(() -> from.copyTo(to), "5 elements", "3 elements", "slice");
      }
      from.slice(0, 4).copyTo(from.slice(1, 4));
      assertThat(from.read()).containsExactly(1, 1, 2, 3, 4);
      from.slice(2, 3).copyTo(from.slice(0, 3));
      from.copyTo(from);
      assertThat(from.read()).containsExactly(2, 3, 4, 3, 4);
    }
  }

  @Test
  void aSliceIsAnArgumentWhereverItStarts() {
    int step = step();
    for (DeviceArray<int[]> array : bothKinds(count(0, 3 * step))) {
      sums.add(array.slice(step, 2), Arg.out(array.slice(step, 2L * step).slice(step, 3)), 2, 1);
      int[] expected = count(0, 3 * step);
      System.arraycopy(new int[] {step + 1, step + 2, 0}, 0, expected, 2 * step, 3);
      assertThat(array.read()).isEqualTo(expected);

      sums.bump(array.slice(1, 1), 1, 1);
      expected[1]++;
      assertThat(array.read()).isEqualTo(expected);
      sums.bump(Everyday.over(1), array.slice(1, 0), 0, 1);
    }
  }

  @Test
  void slicesAliasAsJavaMemoryDoes() {
    int step = step();
    for (DeviceArray<int[]> array : bothKinds(count(1, 2 * step))) {
      sums.both(Sums.ONE, array, array.slice(0, array.length()));
      sums.both(Sums.ONE, array.slice(step, 1), array.slice(step, 1));
      assertThat(array.read()[0]).isEqualTo(20);
      assertThat(array.read()[step]).isEqualTo(10 * (step + 2));

      assertRefused(() -> sums.add(array, array.slice(step, 1), 1, 1), "'out'", "overlaps", "'in'");
      sums.add(Everyday.over(1), array, Arg.in(array.slice(step, 1)), 0, 1);
    }
  }

  @Test
  void aSliceDiesWithItsParentButNotTheReverse() {
    for (DeviceArray<int[]> array : bothKinds(1, 2, 3)) {
      DeviceArray<int[]> first = array.slice(0, 2);
      DeviceArray<int[]> inner = first.slice(0, 1);
      DeviceArray<int[]> second = array.slice(0, 2);
      first.close();
      assertDisposed(inner::read);
      assertThat(second.read()).containsExactly(1, 2);

      array.dispose();
      array.dispose();
      assertDisposed(second::read);
      assertDisposed(() -> second.write(new int[2]));
      assertDisposed(() -> array.fill(0));
      assertDisposed(() -> array.slice(0, 1));
      assertDisposed(() -> onDevice(1, 2).copyTo(second));
      assertThatIllegalStateException()
          .isThrownBy(() -> sums.bump(second, 1, 1))
          .withMessageContainingAll("Sums.bump", "'data'", "disposed");
    }
  }

  @Test
  void whatDoesNotFitIsRefusedAndChangesNothing() {
    DeviceArray<int[]> array = onDevice(1, 2, 3);
    List<ThrowingCallable> wrong =
        List.of(
            () -> array.write(new int[2]),
            () -> array.write((int[]) null),
            () -> array.write(2, new int[2], 0, 2),
            () -> array.write(0, new int[2], 1, 2),
            () -> array.write(-1, new int[2], 0, 1),
            () -> array.write(FloatBuffer.allocate(3)),
            () -> array.write(ByteBuffer.allocate(12)),
            () -> array.read(new int[4]),
            () -> array.read(direct(1, 2, 3).asReadOnlyBuffer()),
            () -> array.read(Long.MAX_VALUE, direct(1)),
            () -> array.slice(1, Long.MAX_VALUE),
            () -> array.slice(0, -1),
            () -> array.fill(null),
            () -> array.copyTo(null),
            () -> sums.twice(Sums.ONE, array),
            () -> device.allocate(int[].class, -1),
            () -> device.allocate(int[].class, Long.MAX_VALUE),
            () -> device.allocate(String[].class, 1),
            () -> device.allocateHost(int.class, 1));
    assertThat(wrong).allSatisfy(call -> assertThatIllegalArgumentException().isThrownBy(call));
    assertThat(array.read()).containsExactly(1, 2, 3);

    long most = device.maxAllocation();
    assertRefused(() -> device.allocate(byte[].class, most + 1), "" + (most + 1), "" + most);
  }

  @Test
  void aHostArraysBytesAreTheMemoryItself() {
    HostArray<int[]> array = onHost(1, 2, 3);
    ByteBuffer bytes = array.bytes();
    assertThat(bytes.order()).isEqualTo(ByteOrder.nativeOrder());
    assertThat(bytes.alignmentOffset(0, device.alignment())).isZero();

    bytes.putInt(10);
    array.slice(2, 1).bytes().putInt(30);
    sums.bump(array, 3, 1);
    assertThat(contents(array.bytes().asIntBuffer())).containsExactly(11, 3, 31);
    assertThat(bytes.getInt(8)).isEqualTo(31);
    assertThat(onHost().bytes().capacity()).isZero();
  }

  @Test
  void aHostArrayOverlapsItsOwnViews() {
    HostArray<int[]> array = onHost(count(1, 2 * step()));
    ByteBuffer second = array.slice(step(), 1).bytes();
    assertRefused(() -> sums.both(Sums.ONE, array, second), "'second'", "overlaps", "'first'");
    assertRefused(() -> array.write(0, array.slice(0, 2).bytes()), "copyTo");

    sums.add(array.slice(0, 1), second, 1, 100);
    array.write(1, second);
    assertThat(array.read()).startsWith(1, 101, 3);
  }

  @Test
  void aViewOutlivesItsHostArrayAndSharesNothingWithTheNext() {
    HostArray<int[]> array = onHost(count(1, 1000));
    IntBuffer view = array.bytes().asIntBuffer();
    array.dispose();
    assertDisposed(array::bytes);
    System.gc();

    HostArray<int[]> next = onHost(new int[1000]);
    device.trim();
    assertThat(contents(view)).isEqualTo(count(1, 1000));
    view.put(count(7, 1000));
    assertThat(next.read()).containsOnly(0);
  }

  @Test
  void aSliceOfALargeArrayFitsInConstantMemory() {
    String source = "kernel void first(constant int* in, global int* out) { *out = *in; }";
    Kernel first = own(device.load(Program.of(source))).kernel("first");
    DeviceArray<int[]> large = onDevice(count(7, 1 << 20));
    int[] out = new int[1];

    for (int from : new int[] {0, step()}) {
      first.call(Sums.ONE, large.slice(from, 4), out);
      assertThat(out).containsExactly(7 + from);
    }
  }

  @Test
  void aLongChainOfSlicesEndsWhereItIsCut() {
    try (DeviceArray<int[]> all = device.allocate(int[].class, 200_001)) {
      var chain = new java.util.ArrayList<>(java.util.List.of(all));
      for (int i = 0; i < 200_000; i++) {
        chain.add(chain.get(i).slice(1, 200_000 - i));
      }
      assertThat(chain.get(200_000).read()).containsExactly(0);
      chain.get(1000).dispose();
      assertThatThrownBy(chain.get(200_000)::read).hasMessageContaining("disposed");
      assertThat(chain.get(999).slice(0, 1).read()).containsExactly(0);
    }
  }
}
