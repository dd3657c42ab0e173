package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.DeviceImage;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Types that are hard to describe or to pass. None may cost the other kernels of its program. */
@Witnessed
class OddTypesTest {
  private static final Range ONE = Range.of(1);
  private static final String POINTS =
      """
      typedef struct { float x, y; } Point;
      kernel void points(global Point *p) { p->x = p->y; }
      """;

  @TempDir Path folder;

  private final Device device = Device.best();

  record Point(float x, float y) {}

  @Test
  void aStructWithAFlexibleArrayMemberTakesAnyArray() {
    String source =
        """
        typedef struct { int count; int items[]; } Blob;
        typedef struct { long id; Blob blob; } Tagged;
        typedef int Numbers[];
        kernel void last(global Blob *b) { b->count = b->items[b->count - 1]; }
        kernel void inner(global Tagged *t) { t->id = t->blob.items[1]; }
        kernel void second(global Numbers *n) { (*n)[0] = (*n)[1]; }
        """;
    if (Scale.isOnRusticl()) {
      assertThatThrownBy(() -> device.load(Program.of(source)))
          .hasMessageContaining("flexible array member");
      return;
    }
    try (Kernels kernels = device.load(Program.of(source + POINTS))) {
      assertThat(after(kernels.kernel("last"), 2, 5, 7)).startsWith(7);
      assertThat(after(kernels.kernel("inner"), 0, 0, 2, 5, 8)).startsWith(8);
      assertThat(after(kernels.kernel("second"), 0, 9)).startsWith(9);
      pointsStillRun(kernels);
    }
  }

  @Test
  void aTypeThatTheCompilerWillNotDescribeIsRefusedOnlyWhereItIsPassed() throws IOException {
    // A type declared among the parameters has no name outside them.
    String source = "kernel void odd(global enum Way { UP = 4 } *way) { *way = UP; }\n";
    Program program = Program.of(source + POINTS);
    for (Program form : List.of(program, moduleOf(program))) {
      try (Kernels kernels = device.load(form)) {
        Kernel odd = kernels.kernel("odd");
        int[] way = new int[1];
        assertThatIllegalArgumentException()
            .isThrownBy(() -> odd.call(ONE, (Object) way))
            .withMessageContainingAll("Way", "Arg.unchecked");
        odd.call(ONE, Arg.unchecked(way));
        assertThat(way).containsExactly(4);
        pointsStillRun(kernels);
      }
    }
  }

  @Test
  void hugeTypesLeaveTheOthersAlone() throws IOException {
    StringBuilder source = new StringBuilder("typedef struct { char a; } S0;\n");
    for (int i = 1; i <= 28; i++) {
      source.append("typedef struct { S%s a, b; } S%s;\n".formatted(i - 1, i));
    }
    source.append(
        """
        typedef char Row[1L << 32];
        kernel void nested(global S28 *s) {}
        kernel void rows(global Row *r) {}
        kernel void lanes(global float (*r)[200000000]) {}
        """);
    try (Kernels kernels = device.load(moduleOf(Program.of(source + POINTS)))) {
      assertThat(kernels.kernel("nested").parameters().get(0).type().size()).isEqualTo(1 << 28);
      pointsStillRun(kernels);
    }
  }

  @Test
  void aTypedefOfAnImageOrASamplerWorksOrIsRefusedWithTheRemedy() throws IOException {
    assumeTrue(device.hasImages());
    String source =
        """
        typedef image2d_t Picture;
        typedef sampler_t Way;
        typedef image2d_t image2d_in_t;
        #define Macro image2d_t
        #define BODY { *out = read_imagef(image, sampler, (float2)(0.5f, 0.5f)).x; }
        kernel void picture(Picture image, sampler_t sampler, global float *out) BODY
        kernel void way(image2d_t image, Way sampler, global float *out) BODY
        kernel void alike(image2d_in_t image, sampler_t sampler, global float *out) BODY
        kernel void macro(Macro image, sampler_t sampler, global float *out) BODY
        """;
    boolean mistaken = Drivers.isPocl(device);
    for (Program form : List.of(Program.of(source), moduleOf(Program.of(source)))) {
      try (Kernels kernels = device.load(form);
          DeviceImage image =
              device.allocateImage(
                  DeviceImage.Shape.of2D(1, 1), DeviceImage.Order.R, DeviceImage.Channel.FLOAT)) {
        image.write(new float[] {6});
        for (String name : List.of("picture", "way", "alike", "macro")) {
          float[] out = new float[1];
          Runnable call = () -> kernels.kernel(name).call(ONE, image, Sampler.nearest(), out);
          if (mistaken && (name.equals("picture") || name.equals("way"))) {
            assertThatIllegalArgumentException()
                .isThrownBy(call::run)
                .withMessageContainingAll("typedef", "#define");
          } else {
            call.run();
            assertThat(out).as(name).containsExactly(6);
          }
        }
      }
    }
  }

  @Test
  void aStructMayBeNamedLikeAnImage() {
    assumeTrue(!device.platform().startsWith("Intel"), "Intel's driver takes it for an image");
    String source = POINTS.replace("Point", "image2d_size_t");
    try (Kernels kernels = device.load(Program.of(source))) {
      pointsStillRun(kernels);
    }
  }

  private Program moduleOf(Program program) throws IOException {
    Path file = folder.resolve("odd.kbm");
    program.writeModule(file, List.of(device), false);
    return Program.module(file);
  }

  private static int[] after(Kernel kernel, int... data) {
    kernel.call(ONE, (Object) data);
    return data;
  }

  private static void pointsStillRun(Kernels kernels) {
    Kernel kernel = kernels.kernel("points");
    Point[] points = {new Point(1, 2)};
    kernel.call(ONE, (Object) points);
    assertThat(points).containsExactly(new Point(2, 2));
    assertThat(kernel.parameters().get(0).type().fields()).hasSize(2);
  }
}
