package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceImage;
import io.kernelbind.DeviceImage.Channel;
import io.kernelbind.DeviceImage.Order;
import io.kernelbind.DeviceImage.Shape;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.Sampler.Addressing;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Images of every shape, and samplers. */
@Witnessed
class ImageTest {
  private static final String SOURCE =
      """
      #define X ((int) get_global_id(0))
      #define Y ((int) get_global_id(1))
      #define Z ((int) get_global_id(2))
      #define INDEX (X + get_global_size(0) * (Y + get_global_size(1) * Z))
      #define READ(name, type, at) \\
        kernel void name(read_only type image, global int4* out) { out[INDEX] = read_imagei(image, at); }

      READ(row, image1d_t, X)
      READ(buffer, image1d_buffer_t, X)
      READ(rows, image1d_array_t, (int2)(X, Z))
      READ(plane, image2d_t, (int2)(X, Y))
      READ(planes, image2d_array_t, (int4)(X, Y, Z, 0))
      READ(volume, image3d_t, (int4)(X, Y, Z, 0))

      kernel void sample(read_only image2d_t image, sampler_t how, float x, global float* out) {
        vstore4(read_imagef(image, how, (float2)(x, 0.5f)), 0, out);
      }
      kernel void swap(read_only image2d_t from, write_only image2d_t to) {
        write_imagef(to, (int2)(X, Y), read_imagef(from, (int2)(X, Y)).wzyx);
      }
      """;
  private static final Range ONE = Range.of(1);

  private final Device device = Device.best();
  private Kernels kernels;

  interface Swapper extends Binding {
    CompletableFuture<Void> swap(Range range, DeviceImage from, DeviceImage to);
  }

  @BeforeEach
  void load() {
    assumeTrue(device.hasImages());
    kernels = device.load(Program.of(SOURCE));
  }

  @AfterEach
  void dispose() {
    if (kernels != null) {
      kernels.dispose();
    }
  }

  private DeviceImage plane(int width, int height, Channel channel) {
    return device.allocateImage(Shape.of2D(width, height), Order.RGBA, channel);
  }

  static Stream<Arguments> shapes() {
    return Stream.of(
        Arguments.of("row", Shape.of1D(5)),
        Arguments.of("buffer", Shape.of1DBuffer(5)),
        Arguments.of("rows", Shape.of1DArray(5, 3)),
        Arguments.of("plane", Shape.of2D(5, 3)),
        Arguments.of("planes", Shape.of2DArray(5, 3, 2)),
        Arguments.of("volume", Shape.of3D(5, 3, 2)));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("shapes")
  void anImageStartsAsZerosAndAKernelFindsEachPixelInItsPlace(String kernel, Shape shape) {
    int[] pixels = WithSums.count(1, (int) (4 * shape.width() * shape.height() * shape.depth()));
    try (DeviceImage image = device.allocateImage(shape, Order.RGBA, Channel.SIGNED_INT32)) {
      int[] found = pixels.clone();
      image.read(found);
      assertThat(found).containsOnly(0);

      image.write(pixels);
      kernels
          .kernel(kernel)
          .call(Range.of(shape.width(), shape.height(), shape.depth()), image, found);
      assertThat(found).isEqualTo(pixels);

      IntBuffer back = ByteBuffer.allocateDirect(4 * pixels.length).asIntBuffer();
      image.read(back);
      assertThat(back).isEqualTo(IntBuffer.wrap(pixels));
    }
  }

  private float[] sample(DeviceImage image, Sampler sampler, float x) {
    float[] pixel = new float[4];
    kernels.kernel("sample").call(ONE, image, sampler, x, pixel);
    return pixel;
  }

  @Test
  void aSamplerSetsFilterCoordinatesAndAddressing() {
    try (DeviceImage image = plane(2, 1, Channel.FLOAT)) {
      image.write(new float[] {10, 0, 0, 0, 20, 0, 0, 0});
      Sampler normalized = Sampler.nearest().normalized();

      assertThat(sample(image, Sampler.nearest(), 0.75f)[0]).isEqualTo(10);
      assertThat(sample(image, normalized, 0.75f)[0]).isEqualTo(20);
      assertThat(sample(image, Sampler.linear(), 1f)[0]).isCloseTo(15, within(0.1f));
      assertThat(sample(image, normalized, 1.25f)[0]).isEqualTo(20);
      assertThat(sample(image, normalized.addressing(Addressing.CLAMP), 1.25f)[0]).isEqualTo(0);
      assertThat(sample(image, normalized.addressing(Addressing.REPEAT), 1.25f)[0]).isEqualTo(10);
      assertThat(sample(image, normalized.addressing(Addressing.MIRRORED_REPEAT), 1.75f)[0])
          .isEqualTo(10);
      WithSums.assertRefused(
          () -> sample(image, Sampler.nearest().addressing(Addressing.REPEAT), 0),
          "'how'",
          "normalized()");
    }
  }

  @Test
  void channelsAreConvertedAndOrdered() {
    try (DeviceImage argb = device.allocateImage(Shape.of2D(1, 1), Order.BGRA, Channel.UNORM_INT8);
        DeviceImage halves = plane(1, 1, Channel.HALF_FLOAT)) {
      argb.write(new int[] {0xFF_33_00_66});
      assertThat(sample(argb, Sampler.nearest(), 0))
          .containsExactly(new float[] {0.2f, 0, 0.4f, 1}, within(1e-4f));
      halves.write(new short[] {0x3C00, 0x3800, (short) 0xC000, 0});
      assertThat(sample(halves, Sampler.nearest(), 0)).containsExactly(1, 0.5f, -2, 0);
    }
  }

  @Test
  void aKernelWritesAnImageInTheBackgroundOrInABatch() {
    Range range = Range.of(2, 1);
    byte[] pixels = {1, 2, 3, 4, 5, 6, 7, 8};
    try (Swapper swapper = device.bind(Swapper.class, Program.of(SOURCE));
        DeviceImage from = plane(2, 1, Channel.UNORM_INT8);
        DeviceImage to = plane(2, 1, Channel.UNORM_INT8)) {
      from.write(ByteBuffer.wrap(pixels));
      CompletableFuture<Void> call = swapper.swap(range, from, to);
      from.write(new byte[8]);
      to.read(pixels);
      assertThat(pixels).containsExactly(4, 3, 2, 1, 8, 7, 6, 5);
      call.join();

      device.batch(
          () -> {
            kernels.kernel("swap").call(range, to, from);
            from.read(pixels);
          });
      assertThat(pixels).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
    }
  }

  @Test
  void misuseIsRefusedWithTheRemedy() {
    Kernel swap = kernels.kernel("swap");
    DeviceImage image = plane(2, 2, Channel.FLOAT);
    try (image) {
      WithSums.assertRefused(() -> image.write(new float[4]), "16 bytes", "64");
      WithSums.assertRefused(() -> image.write(new int[16]), "int[]", "floats");
      WithSums.assertRefused(() -> image.write(ByteBuffer.allocate(64)), "nativeOrder");
      WithSums.assertRefused(
          () -> image.read(FloatBuffer.allocate(16).asReadOnlyBuffer()), "read-only");
      WithSums.assertRefused(() -> swap.call(ONE, image, image), "'to'", "'from'", "use two");
      WithSums.assertRefused(() -> swap.call(ONE, image, new float[16]), "'to'", "use DeviceImage");
      WithSums.assertRefused(
          () -> kernels.kernel("volume").call(ONE, image, new int[4]), "image2d_t", "image3d_t");
      WithSums.assertRefused(() -> plane(0, 1, Channel.FLOAT), "width");
      WithSums.assertRefused(() -> plane(1 << 30, 1, Channel.FLOAT), "width", "" + (1 << 30));
    }
    WithSums.assertDisposed(() -> image.read(new float[16]));
    WithSums.assertDisposed(() -> sample(image, Sampler.nearest(), 0));
  }
}
