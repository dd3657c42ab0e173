package io.kernelbind.samples.laplacian;

import io.kernelbind.samples.ImageFile;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** An image file's pixels. Its depth, its alpha, and whether it is grey, survive a filter. */
final class Picture {
  private final BufferedImage image;

  Picture(BufferedImage image) {
    // Palettes, packed pixels and other colour spaces become 8-bit RGB.
    this.image = hasPlainSamples(image) ? image : ImageFile.toRgb(image);
  }

  static Picture read(Path file) throws IOException {
    return new Picture(ImageFile.read(file, Photo::checkSize));
  }

  void writePng(Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      if (!ImageIO.write(image, "png", out)) {
        throw new IOException("PNG cannot hold this kind of image");
      }
    }
  }

  int bits() {
    return image.getColorModel().getComponentSize(0);
  }

  Photo toPhoto() {
    WritableRaster raster = image.getRaster();
    int colours = image.getColorModel().getNumColorComponents();
    Photo photo = Photo.black(image.getWidth(), image.getHeight());
    for (int y = 0; y < photo.height(); y++) {
      for (int x = 0; x < photo.width(); x++) {
        for (int channel = 0; channel < 3; channel++) {
          photo.set(x, y, channel, raster.getSample(x, y, channel % colours) * scale());
        }
      }
    }
    return photo;
  }

  void setColours(Photo photo) {
    WritableRaster raster = image.getRaster();
    int colours = image.getColorModel().getNumColorComponents();
    for (int y = 0; y < photo.height(); y++) {
      for (int x = 0; x < photo.width(); x++) {
        for (int channel = 0; channel < colours; channel++) {
          raster.setSample(x, y, channel, (photo.get(x, y, channel) + scale() / 2) / scale());
        }
      }
    }
  }

  private int scale() {
    return 65535 / ((1 << bits()) - 1);
  }

  private static boolean hasPlainSamples(BufferedImage image) {
    if (!(image.getColorModel() instanceof ComponentColorModel model)
        || model.isAlphaPremultiplied()) {
      return false;
    }
    int space = model.getColorSpace().getType();
    int bits = model.getComponentSize(0);
    return (space == ColorSpace.TYPE_RGB || space == ColorSpace.TYPE_GRAY)
        && model.getTransferType() == (bits == 8 ? DataBuffer.TYPE_BYTE : DataBuffer.TYPE_USHORT)
        && (bits == 8 || bits == 16);
  }
}
