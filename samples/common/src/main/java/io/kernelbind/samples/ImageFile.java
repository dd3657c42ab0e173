package io.kernelbind.samples;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Reads an image file whole, and with the levels that it holds. */
public final class ImageFile {
  /** Judges an image by its header, before memory is taken for its pixels. */
  @FunctionalInterface
  public interface SizeCheck {
    /** Throws {@link IllegalArgumentException} for a size that the caller cannot use. */
    void check(int width, int height);
  }

  private ImageFile() {}

  /** Returns the file's first image. A truncated or damaged file is refused. */
  public static BufferedImage read(Path file, SizeCheck size) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a folder");
    }
    try (InputStream in = Files.newInputStream(file);
        var stream = new MemoryCacheImageInputStream(in)) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(stream);
      if (!readers.hasNext()) {
        throw new IOException(file + " is not a PNG, JPEG, TIFF, BMP or GIF image");
      }
      ImageReader reader = readers.next();
      try {
        reader.setInput(stream);
        return decode(reader, size);
      } catch (IOException | RuntimeException e) {
        String why = Objects.requireNonNullElse(e.getMessage(), "it is truncated or damaged");
        throw new IOException("cannot read " + file + ": " + why, e);
      } finally {
        reader.dispose();
      }
    }
  }

  private static BufferedImage decode(ImageReader reader, SizeCheck size) throws IOException {
    // The JPEG reader only warns of a truncated file, and fills the rest with grey.
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
    size.check(reader.getWidth(0), reader.getHeight(0));
    BufferedImage image = reader.read(0);
    for (String warning : warnings) {
      if (warning.matches("(?i).*(truncated|premature|corrupt).*")) {
        throw new IOException(warning);
      }
    }
    return image;
  }

  /**
   * Whether the JDK would brighten the image when it draws it. It takes grey levels for linear
   * light, though a file's are as much gamma-coded as its colours are.
   */
  public static boolean isGrey(BufferedImage image) {
    return image.getColorModel().getColorSpace().getType() == ColorSpace.TYPE_GRAY;
  }

  /** Returns a copy in 8-bit RGB, with alpha if the image has it. Grey keeps its levels. */
  public static BufferedImage toRgb(BufferedImage image) {
    int type =
        image.getColorModel().hasAlpha()
            ? BufferedImage.TYPE_4BYTE_ABGR
            : BufferedImage.TYPE_3BYTE_BGR;
    boolean grey = isGrey(image);
    var rgb = new BufferedImage(image.getWidth(), image.getHeight(), type);
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        rgb.setRGB(x, y, grey ? greyAsArgb(image, x, y) : image.getRGB(x, y));
      }
    }
    return rgb;
  }

  private static int greyAsArgb(BufferedImage image, int x, int y) {
    ColorModel model = image.getColorModel();
    Object pixel = image.getRaster().getDataElements(x, y, null);
    float[] parts = model.getNormalizedComponents(pixel, null, 0);
    int alpha = model.hasAlpha() ? toByte(parts[1]) : 255;
    return alpha << 24 | toByte(parts[0]) * 0x010101;
  }

  private static int toByte(float part) {
    return Math.max(0, Math.min(255, Math.round(255 * part)));
  }
}
