package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Local;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The headers under {@code <kernelbind/…>}, and the Java twin of the random one. */
@Witnessed
class HeadersTest {
  @Source(
      """
      #include <kernelbind/atomic.h>
      #include <kernelbind/group.h>
      #include <kernelbind/random.h>

      kernel void noise(ulong seed, global float* out) {
        out[get_global_id(0)] = kb_normal_float(seed, get_global_id(0));
      }

      kernel void total(global const float* x, local float* scratch, global float* sum) {
        float part = kb_group_reduce_add_float(x[get_global_id(0)], scratch);
        if (get_local_id(0) == 0) kb_atomic_add_float(sum, part);
      }
      """)
  interface Noise extends Binding {
    float[] noise(Range range, long seed);

    float total(Range range, float[] x, Local scratch);
  }

  private static final String PROBES =
      """
      #include <kernelbind/atomic.h>
      #include <kernelbind/group.h>
      #include <kernelbind/random.h>

      KB_DEFINE_GROUP(latest, int, 0, b != 0 ? b : a)

      kernel void philox(uint4 counter, uint2 key, global uint4* out) { *out = kb_philox(counter, key); }

      kernel void distant(ulong seed, ulong index, global ulong* out) {
        out[0] = kb_random_int(seed, index);
        out[1] = kb_random_long(seed, index);
      }

      kernel void scans(global const int* x, local int* ints, local long* longs, global long4* out) {
        uint me = kb_group_item();
        long a = kb_group_inclusive_scan_add_long(x[me], longs);
        long b = kb_group_exclusive_scan_max_int(x[me], ints);
        long c = kb_group_reduce_min_int(x[me], ints);
        out[me] = (long4)(a, b, c, kb_group_inclusive_scan_latest(x[me] % 5 == 0 ? x[me] : 0, ints));
      }

      kernel void overflow(global int* x) { x[1] = kb_group_op_add_int(x[0], 1) > x[0]; }

      kernel void atomics(global const float* x, global float* out) {
        local float ours[3];
        float mine = x[get_global_id(0)];
        if (get_local_id(0) == 0) ours[0] = ours[1] = ours[2] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        kb_atomic_add_float_local(ours, isnan(mine) ? 0 : mine);
        kb_atomic_min_float_local(ours + 1, mine);
        kb_atomic_max_float_local(ours + 2, mine);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) {
          kb_atomic_add_float(out, ours[0]);
          kb_atomic_min_float(out + 1, ours[1]);
          kb_atomic_max_float(out + 2, ours[2]);
        }
      }

      #if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
      kernel void doubles(global double* out) {
        kb_atomic_add_double(out, 0.5);
        kb_atomic_max_double(out + 1, get_global_id(0));
      }
      #endif
      """;

  private final Device device = Device.best();

  @Test
  void theManualsExample() {
    try (Noise noise = device.bind(Noise.class)) {
      float[] x = noise.noise(Range.of(4096), 42);
      double sum = 0;
      for (int i = 0; i < x.length; i++) {
        assertThat(x[i]).isCloseTo(Philox.normalFloat(42, i), Offset.offset(1e-5f));
        sum += x[i];
      }
      assertThat(noise.total(Range.of(4096).local(64), x, Local.elements(64)))
          .isCloseTo((float) sum, Offset.offset(1e-2f));
    }
  }

  /** The vectors are those of Random123, by D. E. Shaw Research. */
  @ParameterizedTest
  @CsvSource({
    "0 0 0 0, 0 0, 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
    "ffffffff ffffffff ffffffff ffffffff, ffffffff ffffffff, 408f276d 41c83b0e a20bc7c6 6d5451fd",
    "243f6a88 85a308d3 13198a2e 03707344, a4093822 299f31d0, d16cfe09 94fdcceb 5001e420 24126ea1"
  })
  void philoxGivesThePublishedVectors(String counter, String key, String expected) {
    int[] out = new int[4];
    call("philox", Range.of(1), words(counter), words(key), out);
    assertThat(out).isEqualTo(words(expected)).isEqualTo(Philox.block(words(counter), words(key)));
  }

  @Test
  void fillsHaveTheBitsOfTheJavaTwin() {
    assumeTrue(device.extensions().contains("cl_khr_fp64"));
    long seed = 0x8123_4567_89AB_CDEFL;
    int[] ints = new int[1003];
    long[] longs = new long[1003];
    float[] floats = new float[1003];
    double[] doubles = new double[1003];
    double[] normal = new double[100_001];
    try (var algorithms = Algorithms.on(device)) {
      Stream.of(ints, longs, floats, doubles, new int[0])
          .forEach(x -> Overloads.call(algorithms, "fillUniform", x, seed));
      algorithms.fillNormal(normal, seed);
    }
    for (int i = 0; i < ints.length; i++) {
      assertThat(List.of(ints[i], longs[i], floats[i], doubles[i]))
          .isEqualTo(
              List.of(
                  Philox.randomInt(seed, i),
                  Philox.randomLong(seed, i),
                  Philox.uniformFloat(seed, i),
                  Philox.uniformDouble(seed, i)));
      assertThat(normal[i]).isCloseTo(Philox.normalDouble(seed, i), Offset.offset(1e-13));
    }
    assertThat(DoubleStream.of(normal).sum() / normal.length).isCloseTo(0, Offset.offset(0.015));
    assertThat(DoubleStream.of(normal).map(x -> x * x).sum() / normal.length)
        .isCloseTo(1, Offset.offset(0.02));
    long index = (5L << 40) + 3;
    call("distant", Range.of(1), seed, index, longs);
    assertThat(longs)
        .startsWith(
            Integer.toUnsignedLong(Philox.randomInt(seed, index)), Philox.randomLong(seed, index));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "17, 1", "5, 7", "32, 8"})
  void groupsOfAnyShapeScanInOrder(int width, int height) {
    int size = width * height;
    int[] x = new Random(size).ints(size).toArray();
    long[] out = new long[4 * size];
    call(
        "scans",
        Range.of(width, height).local(width, height),
        x,
        Local.elements(size),
        Local.elements(size),
        out);
    long[] expected = {0, Integer.MIN_VALUE, IntStream.of(x).min().orElseThrow(), 0};
    for (int i = 0; i < size; i++) {
      expected[0] += x[i];
      expected[3] = x[i] % 5 == 0 ? x[i] : expected[3];
      assertThat(Arrays.copyOfRange(out, 4 * i, 4 * i + 4)).as("item %s", i).isEqualTo(expected);
      expected[1] = Math.max(expected[1], x[i]);
    }
  }

  @Test
  void atomicsLoseNoUpdate() {
    float[] x = new float[1 << 16];
    for (int i = 0; i < x.length; i++) {
      x[i] = i % 8 == 7 ? Float.NaN : i % 8 - 2;
    }
    float[] out = new float[3];
    call("atomics", Range.of(x.length).local(64), x, out);
    assertThat(out).containsExactly(7 << 13, -2, 4);
    assumeTrue(device.extensions().containsAll(Set.of("cl_khr_fp64", "cl_khr_int64_base_atomics")));
    double[] wide = new double[2];
    call("doubles", Range.of(2048).local(64), wide);
    assertThat(wide).containsExactly(1024, 2047);
  }

  @Test
  void atomicsAddTheSmallestFloatsToo() {
    assumeFalse(Scale.isOnRusticl(), "it has no subnormal floats");
    float[] x = new float[256];
    Arrays.fill(x, Float.MIN_VALUE);
    float[] out = new float[3];
    call("atomics", Range.of(x.length).local(64), x, out);
    assertThat(out[0]).isEqualTo(256 * Float.MIN_VALUE);
  }

  @Test
  void aGroupsSumWrapsWhereTheCompilerCouldAssumeThatItDoesNot() {
    int[] out = {Integer.MAX_VALUE, -1};
    call("overflow", Range.of(1), out);
    assertThat(out).containsExactly(Integer.MAX_VALUE, 0);
  }

  @Test
  void theRandomHeaderBeginsWithItsFullList() throws IOException {
    String[] parts = text(Device.class, "include/kernelbind/random.h").split("#ifndef", 2);
    assertThat(functions(parts[0])).hasSize(13).isEqualTo(functions(parts[1]));
  }

  /** OpenCL C 1.2 forbids them, though the drivers that are built on Clang let them pass. */
  @Test
  void nothingThatIsShippedHasAVariadicMacro() throws IOException {
    for (String name : List.of("atomic.h", "group.h", "random.h")) {
      assertThat(text(Device.class, "include/kernelbind/" + name)).doesNotContain("...)");
    }
    try (Stream<Path> files = Files.list(Path.of("src/main/resources/io/kernelbind/algorithms"))) {
      assertThat(files)
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content().doesNotContain("...)"));
    }
  }

  private static String text(Class<?> beside, String name) throws IOException {
    try (InputStream in = beside.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static Set<String> functions(String text) {
    return Pattern.compile("kb_\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  private void call(String kernel, Range range, Object... arguments) {
    try (Kernels kernels = device.load(Program.of(PROBES))) {
      kernels.kernel(kernel).call(range, arguments);
    }
  }

  private static int[] words(String hex) {
    return Stream.of(hex.split(" ")).mapToInt(word -> Integer.parseUnsignedInt(word, 16)).toArray();
  }
}
