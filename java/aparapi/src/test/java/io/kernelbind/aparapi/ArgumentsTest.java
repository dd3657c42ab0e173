package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArgumentsTest extends Fixture {
  private static final Range ONE = Range.create(1);

  interface Generated extends OpenCL<Generated> {
    @Kernel(
        "{ out[0] = b; out[1] = s; out[2] = z; out[3] = c; out[4] = i; out[5] = l; out[6] = f; }")
    void scalars(
        Range range,
        @GlobalWriteOnly("out") long[] out,
        @Arg("b") byte b,
        @Arg("s") short s,
        @Arg("z") boolean z,
        @Arg("c") char c,
        @GlobalReadWrite("i") int i,
        @Constant("l") long l,
        @Arg("f") float f);

    @Kernel("{ b[0]++; s[0]++; z[0] = !z[0]; c[0] = c[0] / 2 + table[1]; }")
    void arrays(
        Range range,
        @GlobalReadWrite("b") byte[] b,
        @GlobalReadWrite("s") short[] s,
        @GlobalReadWrite("z") boolean[] z,
        @GlobalReadWrite("c") char[] c,
        @Constant("table") int[] table);

    @Kernel(
        """
        {
          size_t i = get_local_id(0);
          scratch[i] = data[i];
          barrier(CLK_LOCAL_MEM_FENCE);
          data[i] = scratch[get_local_size(0) - 1 - i];
        }
        """)
    void reverse(Range range, @GlobalReadWrite("data") int[] data, @Local("scratch") int[] scratch);

    // This would not compile if the signature had `const`.
    @Kernel("{ global int *alias = in; if (out[0] < 0) in[0] = 0; out[0] = alias[0]; }")
    void copy(Range range, @GlobalReadOnly("in") int[] in, @GlobalReadWrite("out") int[] out);
  }

  @Test
  void scalarsOfEveryTypeArriveWhateverTheirAnnotation() {
    long[] out = new long[7];
    bind(Generated.class).scalars(ONE, out, (byte) -1, (short) -2, true, '\uFFFE', 5, 1L << 40, 7f);
    assertThat(out).containsExactly(-1, -2, 1, 0xFFFE, 5, 1L << 40, 7);
    assertThat(warnings).isEmpty();
  }

  @Test
  void narrowAndConstantArraysArrive() {
    byte[] b = {1};
    short[] s = {2};
    boolean[] z = {false};
    char[] c = {0x8000};
    bind(Generated.class).arrays(ONE, b, s, z, c, new int[] {0, 3});
    assertThat(List.of(b[0], s[0], z[0], c[0]))
        .containsExactly((byte) 2, (short) 3, true, '\u4003');
  }

  @Test
  void aLocalArrayGivesOnlyASize() {
    int[] data = {1, 2, 3, 4};
    int[] scratch = {9, 9, 9, 9};
    bind(Generated.class).reverse(Range.create(4), data, scratch);
    assertThat(data).containsExactly(4, 3, 2, 1);
    assertThat(scratch).containsOnly(9);
  }

  @Test
  void everyCallTransfers() {
    Generated generated = bind(Generated.class);
    int[] in = new int[1];
    int[] out = new int[1];
    for (in[0] = 1; in[0] < 6; in[0]++) {
      generated.copy(ONE, in, out);
      assertThat(out).containsExactly(in[0]);
    }
  }

  @Test
  void oneArrayMayBeInputAndOutput() {
    float[] both = {1, 2};
    bind(Basics.class).twice(Range.create(2), both, both);
    assertThat(both).containsExactly(2, 4);
  }

  @Test
  void anEmptyArrayRunsAndNullIsRefusedByName() {
    Basics basics = bind(Basics.class);
    basics.count(ONE, new int[0], 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> basics.twice(ONE, new float[1], null))
        .withMessageContainingAll("Basics.twice", "float[] y", "null");
    assertThat(basics.filled(1, 3)).containsExactly(3);
  }

  @Test
  void vectorPointersWorkAtEveryAlignment() {
    Basics basics = bind(Basics.class);
    // Arrays of these lengths lie 8 bytes further on each time.
    for (int length = 4; length < 36; length += 2) {
      float[] v = Arrays.copyOf(new float[] {1, 2, 3, 4}, length);
      basics.vectors(ONE, v);
      assertThat(v).startsWith(8, 6, 4, 2);
    }
  }

  @Test
  void writeOnlyElementsThatAreLeftAloneKeepTheirValuesOnACpu() {
    int[] out = {5, 5};
    bind(Basics.class).fill(ONE, out, 1);
    assertThat(out).containsExactly(1, device.getType() == Device.TYPE.CPU ? 5 : 0);
  }

  @Test
  void writeOnlyArraysAreNotUploadedToAGpu() {
    assertThat(Jvm.of(OnGpu.class).witness("gpu").succeed()).contains("GPU [1, 0]");
  }

  static final class OnGpu {
    public static void main(String[] args) {
      int[] out = {5, 5};
      OpenCLDevice gpu = (OpenCLDevice) Device.bestGPU();
      gpu.bind(Basics.class).fill(Range.create(1), out, 1).dispose();
      System.out.println(gpu.getType() + " " + Arrays.toString(out));
      Witness.assertClean();
    }
  }

  private static final String LOOSE =
      """
      kernel void swap(global uchar4 *pixels) { pixels[0] = pixels[0].wzyx; }
      kernel void store(global float *out, float value) { out[0] = value; }
      """;

  @OpenCL.Source(LOOSE)
  interface Loose extends OpenCL<Loose> {
    void swap(Range range, @GlobalReadWrite("wrong name") int[] pixels);

    void store(Range range, @GlobalWriteOnly("same") float[] out, @Arg("same") int bits);
  }

  @Test
  void otherTypesPassTheirBytesWithOneWarning() {
    int[] pixels = {0x01020304};
    float[] out = new float[1];
    bind(Loose.class).swap(ONE, pixels);
    bind(Loose.class).store(ONE, out, Float.floatToIntBits(1.5f));
    assertThat(pixels).containsExactly(0x04030201);
    assertThat(out).containsExactly(1.5f);
    assertThat(warnings)
        .satisfiesExactlyInAnyOrder(
            swap -> assertThat(swap).contains("Loose.swap", "int[]", "uchar4"),
            store -> assertThat(store).contains("Loose.store", "int same", "float value"));
  }

  @OpenCL.Source(LOOSE)
  interface Faulty extends OpenCL<Faulty> {
    void store(Range range, float[] out, float value);

    void store(Range range, float[] out);

    void store(Range range, float[] out, double value);

    void store(Range range, float out, float value);

    void store(Range range, @Local("out") int[] out, float value);

    void store(float[] out, float value);

    int swap(Range range, byte[] pixels);
  }

  @Test
  void aMethodThatCannotRunThrowsAndLeavesTheOthersWorking() {
    Faulty faulty = bind(Faulty.class);
    float[] out = new float[1];
    assertRefused(() -> faulty.store(ONE, out), "is 1, but");
    assertRefused(() -> faulty.store(ONE, out, 1.0), "float value");
    assertRefused(() -> faulty.store(ONE, 1f, 1f), "*out");
    assertRefused(() -> faulty.store(ONE, new int[1], 1f), "@Local");
    assertRefused(() -> faulty.store(out, 1f), "Range");
    assertRefused(() -> faulty.swap(ONE, new byte[4]), "return");
    assertThat(warnings).hasSize(6);
    faulty.store(ONE, out, 2f);
    assertThat(out).containsExactly(2f);
  }

  private static void assertRefused(Runnable call, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(call::run)
        .withMessageStartingWith("Faulty.")
        .withMessageContaining(reason);
  }
}
