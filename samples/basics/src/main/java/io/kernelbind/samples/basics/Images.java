package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceImage;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.Source;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Enlarges a BufferedImage with the device's own interpolation. Name a PNG to save the result. */
public class Images {
  @Source(
      """
      kernel void resize(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 place = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(to));
        write_imagef(to, at, read_imagef(from, sampler, place));
      }
      """)
  interface Resizer extends Binding {
    void resize(Range range, DeviceImage from, Sampler sampler, DeviceImage to);
  }

  static BufferedImage resize(BufferedImage image, int width, int height) {
    int w = image.getWidth();
    int h = image.getHeight();
    Device device = Device.best();
    try (Resizer resizer = device.bind(Resizer.class);
        DeviceImage from = allocateArgb(device, w, h);
        DeviceImage to = allocateArgb(device, width, height)) {
      from.write(image.getRGB(0, 0, w, h, null, 0, w));
      resizer.resize(Range.of(width, height), from, Sampler.linear().normalized(), to);
      int[] pixels = new int[width * height];
      to.read(pixels);
      var result = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
      result.setRGB(0, 0, width, height, pixels, 0, width);
      return result;
    }
  }

  /** The bytes of Java's ARGB ints lie in memory as blue, green, red and alpha. */
  static DeviceImage allocateArgb(Device device, int width, int height) {
    return device.allocateImage(
        DeviceImage.Shape.of2D(width, height),
        DeviceImage.Order.BGRA,
        DeviceImage.Channel.UNORM_INT8);
  }

  public static void main(String[] args) throws IOException {
    var small = new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB);
    small.setRGB(0, 0, 2, 2, new int[] {0xff0000, 0x00ff00, 0x0000ff, 0xffffff}, 0, 2);
    BufferedImage large = resize(small, 64, 64);
    System.out.printf("Corners: %08x %08x%n", large.getRGB(0, 0), large.getRGB(0, 63));
    if (args.length > 0) {
      ImageIO.write(large, "png", new File(args[0]));
    }
  }
}
