package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Local;
import io.kernelbind.Parameter;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.testing.Witnessed;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Programs that are known only at run time, and every primitive type as a scalar and an array. */
@Witnessed
class KernelsTest {
  private static final Range ONE = Range.of(1);
  private static final String SOURCE =
      """
      kernel void widen(global long* out, char a, uchar b, short c, ushort d, int e, uint f,
                        long g, ulong h, float i) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
        out[6] = g; out[7] = h; out[8] = as_int(i);
      }
      kernel void turn(global char* a, global uchar* b, global short* c, global ushort* d,
                       global int* e, global ulong* f, global float4* g) {
        a[0] /= 2; b[0] /= 2; c[0] /= 2; d[0] /= 2; e[0] /= 2; f[0] /= 2; g[0] = g[0].wzyx;
        b[1] = 200;
      }
      kernel void add(global int* x, constant int* amount) { x[0] += amount[0]; }
      kernel __attribute__((reqd_work_group_size(4, 1, 1)))
      void reverse(global int* x, local int* scratch) {
        int i = get_local_id(0);
        scratch[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = scratch[3 - i];
      }
      """;

  private final Device device = Device.best();
  private Kernels kernels;
  private Kernel add;

  @BeforeEach
  void load() {
    kernels = device.load(Program.of(SOURCE));
    add = kernels.kernel("add");
  }

  @AfterEach
  void dispose() {
    kernels.dispose();
  }

  @Test
  void aKernelDescribesItself() {
    Kernel reverse = kernels.kernel("reverse");

    assertThat(kernels.names()).containsExactly("add", "reverse", "turn", "widen");
    assertThat(kernels.device()).isEqualTo(device);
    assertThat(add.parameters()).extracting(Parameter::name).containsExactly("x", "amount");
    assertThat(add.parameters()).extracting(Parameter::isReadOnly).containsExactly(false, true);
    assertThat(reverse.parameters())
        .extracting(Parameter::space)
        .containsExactly(Parameter.Space.GLOBAL, Parameter.Space.LOCAL);
    assertThat(add.accepts(0, IntBuffer.class)).isTrue();
    assertThat(add.accepts(0, float[].class)).isFalse();
    assertThat(add.maxWorkGroupSize()).isBetween(1L, device.maxWorkGroupSize());
    assertThat(add.requiredLocalSize()).isEmpty();
    assertThat(reverse.requiredLocalSize()).containsExactly(4L, 1L, 1L);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernels.kernel("reserve"))
        .withMessageContaining("nearest: reverse");
  }

  @Test
  void aProgramsOnlyKernelMayHaveNoParameters() {
    try (Kernels idle = device.load(Program.of("kernel void idle(void) {}"))) {
      idle.kernel("idle").call(ONE);

      assertThat(idle.kernel("idle").parameters()).isEmpty();
      assertThat(idle.profile().calls()).isOne();
    }
  }

  @Test
  void aPrimitiveServesForTheSignedAndTheUnsignedTypeOfItsWidth() {
    long[] out = new long[9];
    Kernel widen = kernels.kernel("widen");

    widen.call(
        ONE, out, (byte) -1, (byte) -1, (short) -1, (short) -1, -1, -1, Long.MIN_VALUE, -2L, -0f);
    assertThat(out)
        .containsExactly(
            -1, 0xFF, -1, 0xFFFF, -1, 0xFFFFFFFFL, Long.MIN_VALUE, -2, Integer.MIN_VALUE);

    widen.call(ONE, out, true, false, (char) 0xFFFE, (char) 0xFFFE, 0, 0, 0L, 0L, Float.MIN_VALUE);
    assertThat(out).containsExactly(1, 0, -2, 0xFFFE, 0, 0, 0, 0, 1);
  }

  @Test
  void doublesKeepEveryBit() {
    assumeTrue(device.extensions().contains("cl_khr_fp64"));
    String source = "kernel void add(global double* x, double amount) { x[0] += amount; }";
    try (Kernels doubles = device.load(Program.of(source))) {
      double[] x = {0.1};
      doubles.kernel("add").call(ONE, x, 0.2);
      assertThat(x).containsExactly(0.1 + 0.2);
    }
  }

  @Test
  void everyKindOfArrayGoesUpAndComesDown() {
    byte[] a = {-8};
    boolean[] b = {true, false};
    short[] c = {-8};
    char[] d = {0xFFFF};
    int[] e = {-8};
    long[] f = {-1};
    float[] g = {1, 2, 3, 4};

    kernels.kernel("turn").call(ONE, a, b, c, d, e, f, g);

    assertThat(a).containsExactly(-4);
    assertThat(Arrays.equals(b, new boolean[] {false, true})).isTrue();
    assertThat(c).containsExactly(-4);
    assertThat(d).containsExactly((char) 0x7FFF);
    assertThat(e).containsExactly(-4);
    assertThat(f).containsExactly(Long.MAX_VALUE);
    assertThat(g).containsExactly(4, 3, 2, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernels.kernel("turn").call(ONE, a, b, c, d, e, f, new float[6]))
        .withMessageContainingAll("'g'", "24 bytes", "float4");
  }

  @Test
  void localMemoryIsSizedInElementsOrBytes() {
    int[] x = {1, 2, 3, 4};
    kernels.kernel("reverse").call(Range.of(4), x, Local.elements(4));
    assertThat(x).containsExactly(4, 3, 2, 1);
    kernels.kernel("reverse").call(Range.of(4), x, Local.bytes(16));
    assertThat(x).containsExactly(1, 2, 3, 4);
    assertThatIllegalArgumentException().isThrownBy(() -> Local.elements(-1));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> kernels.kernel("reverse").call(Range.of(4), x, Local.elements(Long.MAX_VALUE)))
        .withMessageContaining("'scratch'");
  }

  @Test
  void profilesOfSeveralBindingsAddUp() {
    try (Kernels other = device.load(Program.of(SOURCE))) {
      add.call(ONE, new int[1], new int[1]);
      other.kernel("add").call(ONE, new int[2], new int[1]);

      Profile both = Profile.combine(List.of(kernels.profile(), other.profile()));
      assertThat(both.kernel("add").orElseThrow().calls()).isEqualTo(2);
      assertThat(List.of(both.bytesUp(), both.bytesDown())).containsExactly(20L, 12L);
      assertThat(both.latest())
          .map(Profile.Call::threadName)
          .containsExactly(Thread.currentThread().getName(), Thread.currentThread().getName());
    }
  }

  @Test
  void anArgSetsTheDirectionAndTheOutermostCounts() {
    int[] x = {10};
    int[] two = {2};
    add.call(ONE, Arg.inOut(Arg.out(x)), two);
    assertThat(x).containsExactly(12);
    add.callAsync(ONE, Arg.out(x), Arg.in(two)).join();
    assertThat(x).containsExactly(2);

    Profile.Call call = add.measure(ONE, Arg.in(x), new int[3]);
    assertThat(List.of(call.bytesUp(), call.bytesDown())).containsExactly(16L, 0L);
  }

  @Test
  void anArgWaivesTheTypeCheckButNotTheSizeOfAValue() {
    float[] x = {1};
    add.call(ONE, Arg.unchecked(x), Arg.unchecked(Arg.in(new byte[] {1, 0, 0, 0})));
    assertThat(x).containsExactly(Math.nextUp(1f));

    long[] out = new long[9];
    Object[] values = {out, true, true, 'a', 'a', Arg.unchecked(1f), 0, 0L, 0L, 0f};
    kernels.kernel("widen").call(ONE, values);
    assertThat(out[4]).isEqualTo(Float.floatToIntBits(1));
    for (Object wrong :
        List.of(1L << 40, 1.5f, Arg.unchecked(1L), Arg.unchecked(new byte[3]), Arg.in(1))) {
      values[5] = wrong;
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.kernel("widen").call(ONE, values))
          .withMessageContaining("widen, argument 'e'");
    }
  }

  @Test
  void aBadArgumentIsNamedAndLeavesTheBindingUsable() {
    int[] x = {1};
    Object[] wrong = {
      null,
      1,
      "1",
      new float[1],
      new Integer[] {1},
      new int[][] {{1}, {1, 2}},
      List.of(1),
      ONE,
      FloatBuffer.allocate(1),
      Local.bytes(4),
      Sampler.nearest(),
      Arg.out(new int[1]),
      Arg.unchecked("1"),
      Arg.unchecked(1L)
    };
    for (Object value : wrong) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> add.call(ONE, x, value))
          .withMessageStartingWith("add, argument 'amount': ");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.call(ONE, x, new int[(int) device.constantMemory() / 4 + 1]))
        .withMessageContainingAll("'amount'", "" + device.constantMemory(), "global const");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.call(ONE, x, x, x))
        .withMessageContainingAll("3 arguments", "takes 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.call(null, x, x))
        .withMessageContaining("range");
    assertThatIllegalArgumentException().isThrownBy(() -> add.call(ONE, (Object[]) null));

    add.call(ONE, x, new int[] {2});
    assertThat(x).containsExactly(3);
  }

  @Test
  void aKernelEndsWithItsBinding() {
    kernels.dispose();
    assertThatIllegalStateException().isThrownBy(() -> add.call(ONE, new int[1], new int[1]));
    assertThatIllegalStateException().isThrownBy(() -> add.callAsync(ONE, new int[1], new int[1]));
    assertThatIllegalStateException().isThrownBy(() -> kernels.kernel("add"));
    assertThatIllegalStateException().isThrownBy(() -> kernels.release(new int[1]));
  }
}
