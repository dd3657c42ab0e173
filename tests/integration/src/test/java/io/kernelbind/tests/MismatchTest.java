package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.In;
import io.kernelbind.MismatchException;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witnessed;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@code bind} lists every wrong method at once, beside its kernel and with the remedy. */
@Witnessed
class MismatchTest {
  @Source(
      """
      kernel void scale(global const float* in, global float* out, float factor) {}
      kernel void reduce(global long* total, local long* scratch) {}
      kernel void transpose(global int* matrix) {}
      kernel void translate(global int* points) {}
      kernel void blur(global int* pixels) {}
      """)
  interface Wrong extends Binding {
    void blur(Range range, int[] pixels);

    void scale(Range range, double[] in, DeviceArray<int[]> out, double factor);

    @Name("scale")
    void tooFew(Range range, float[] in);

    @Name("scale")
    void directions(Range range, @Out float[] in, float[] out, @In float factor);

    void reduce(Range range, long total, long[] scratch);

    void transpoes(Range range, int[] matrix);

    @Name("Blur")
    void misnamed(Range range, int[] pixels);

    @Name("blur")
    void noRange(int[] pixels);

    @Name("blur")
    int[] returns(Range range, int[] pixels);

    @Name("blur")
    CompletableFuture<int[]> promises(Range range, int[] pixels);
  }

  private final MismatchException failure =
      catchThrowableOfType(MismatchException.class, () -> Device.best().bind(Wrong.class));

  private String about(String method) {
    return failure.mismatches().entrySet().stream()
        .filter(entry -> entry.getKey().getName().equals(method))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow();
  }

  @Test
  void everyWrongMethodIsListedAndNoOther() {
    assertThat(failure.mismatches().keySet())
        .extracting(Method::getName)
        .containsExactly(
            "directions",
            "misnamed",
            "noRange",
            "promises",
            "reduce",
            "returns",
            "scale",
            "tooFew",
            "transpoes");
    assertThat(failure.getMessage())
        .startsWith(Wrong.class.getName())
        .contains(failure.mismatches().values());
  }

  @Test
  void aMethodStandsBesideItsKernelWithEachFaultAndRemedy() {
    assertThat(about("scale").lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("Wrong.scale", "'in'", "double[]", "use float[]"),
            line ->
                assertThat(line).contains("'out'", "DeviceArray<int[]>", "DeviceArray<float[]>"),
            line -> assertThat(line).contains("'factor'", "double").endsWith("use float"),
            line ->
                assertThat(line)
                    .endsWith(
                        "Java:   void scale(Range range, double[] in, DeviceArray<int[]> out,"
                            + " double factor)"),
            line ->
                assertThat(line)
                    .endsWith(
                        "OpenCL: kernel void scale(global const float *in, global float *out, float"
                            + " factor)"));
    assertThat(about("reduce")).contains("use long[] or DeviceArray<long[]>", "use Local");
    assertThat(about("tooFew")).contains("has 1 ", "the kernel has 3", "void scale(");
    assertThat(about("directions"))
        .contains(
            "remove @Out",
            "remove @In",
            "(Range range, @Out float[] in, float[] out, @In float factor)");
    assertThat(about("noRange")).contains("first parameter must be a Range");
    assertThat(about("returns")).contains("void, the interface or CompletableFuture<Void>");
    assertThat(about("promises")).contains("void, the interface or CompletableFuture<Void>");
  }

  @Test
  void aMisspeltNameGetsTheNearestOnes() {
    assertThat(about("transpoes"))
        .contains("'transpoes'", "nearest: transpose, translate", "@Name");
    assertThat(about("misnamed")).contains("'Blur'", "nearest: blur");
    assertThatExceptionOfType(MismatchException.class)
        .isThrownBy(() -> Device.best().bind(Wrong.class, Program.of("void blur(int x) {}")))
        .withMessageContaining("is the word 'kernel' missing?");
  }
}
