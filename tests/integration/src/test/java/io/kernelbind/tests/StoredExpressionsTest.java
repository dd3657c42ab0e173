package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Release 0.2.0 wrote the module from {@link Stored}, with its source and for no device. */
@Witnessed
class StoredExpressionsTest {
  private static final Path MODULE =
      Path.of(
          System.getProperty("test.root"),
          "java/core/src/test/resources/io/kernelbind/version1-expressions.kbm");

  private static final String KERNEL =
      "kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }";
  private static final float[] WITH_NAN = {7, Float.NaN, 0};

  record Flag(boolean on) {}

  interface Plain extends Binding {
    @Each("(a, x, y) -> a * x + y")
    float[] axpy(float a, float[] x, float[] y);

    @Each("(a, b) -> { a += 1; b += 10; }")
    void both(@InOut int[] a, @InOut int[] b);

    @Reduce("x -> x")
    long sum(int[] x);

    @Reduce(value = "x -> x", by = "max(a, b)")
    float largest(float[] x);

    @Reduce(value = "(uchar x) -> x", by = "max(a, b)")
    byte brightest(byte[] x);

    @Each("x -> { int t; return t = x + 1, t * 2; }")
    int[] comma(int[] x);
  }

  interface Stored extends Plain {
    void negate(Range range, int[] x);

    @Each("x -> (Flag) {triple(x)}")
    Flag[] flags(int[] x);
  }

  final Device device = Device.best();
  @TempDir Path folder;

  @Test
  void withItsSourceAModuleGivesTheRightResults() {
    try (Stored stored = device.bind(Stored.class, Program.module(MODULE))) {
      runsTheSoundOnes(stored);
      runsTheOthers(stored);
      assertThat(stored.flags(new int[] {256, 0})).containsExactly(new Flag(true), new Flag(false));
    }
  }

  @Test
  @FullOnly
  void soDoesOneWithNoSourceIfTheTextsAreAllThatItHad() throws IOException {
    try (Plain plain = device.bind(Plain.class, binary(source().replace(KERNEL, "")))) {
      runsTheSoundOnes(plain);
      runsTheOthers(plain);
    }
  }

  @Test
  void anyOtherRunsItsOwnKernelsAndRefusesThoseThatAreWrong() throws IOException {
    try (Stored stored = device.bind(Stored.class, binary(source()))) {
      runsTheSoundOnes(stored);
      int[] x = {1, 2};
      stored.negate(Range.of(2), x);
      assertThat(x).containsExactly(-1, -2);
      String remedy = "write the module again";
      WithSums.assertRefused(() -> stored.largest(WITH_NAN), "largest", "NaN", remedy);
      WithSums.assertRefused(() -> stored.brightest(new byte[1]), "unsigned", remedy);
      WithSums.assertRefused(() -> stored.comma(x), "comma in a return", remedy);
      WithSums.assertRefused(() -> stored.flags(x), "boolean", remedy);
    }
  }

  private static void runsTheSoundOnes(Plain plain) {
    assertThat(plain.axpy(2, new float[] {1, 2}, new float[] {10, 20})).containsExactly(12, 24);
    int[] x = IntStream.range(0, 700_000).toArray();
    assertThat(plain.sum(x)).isEqualTo(IntStream.of(x).asLongStream().sum());
    WithSums.assertRefused(() -> plain.both(x, x), "pass a copy");
  }

  private static void runsTheOthers(Plain plain) {
    assertThat(plain.largest(WITH_NAN)).isNaN();
    assertThat(plain.brightest(new byte[] {1, (byte) 200, 100})).isEqualTo((byte) 200);
    assertThat(plain.comma(new int[] {1})).containsExactly(4);
  }

  /** A binary serves one driver, so this makes of the old kernels what 0.2.0 would have here. */
  private Program binary(String source) throws IOException {
    Path file = folder.resolve("binary.kbm");
    Program.of(source).writeModule(file, List.of(device), false);
    return Program.module(file);
  }

  /** It comes after the header, and the options, which are empty. */
  private static String source() throws IOException {
    byte[] bytes = Files.readAllBytes(MODULE);
    return new String(bytes, 24, ByteBuffer.wrap(bytes).getInt(20), UTF_8);
  }
}
