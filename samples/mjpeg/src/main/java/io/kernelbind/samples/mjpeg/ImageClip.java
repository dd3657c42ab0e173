package io.kernelbind.samples.mjpeg;

import io.kernelbind.samples.ImageFile;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/** A folder of images of one size, in the order of their names, with 9 before 10. */
final class ImageClip implements Clip {
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private final List<Path> files;
  private final Format format;
  private int next;

  ImageClip(Path folder, int fps) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      files =
          all.filter(ImageClip::isImage)
              .sorted(Comparator.comparing(ImageClip::paddedName).thenComparing(Path::toString))
              .toList();
    }
    if (files.isEmpty()) {
      throw new IOException(folder + " has no PNG, JPEG, BMP, GIF or TIFF images");
    }
    BufferedImage first = read(files.get(0));
    format = Format.ofImages(first.getWidth(), first.getHeight(), fps);
  }

  @Override
  public Format format() {
    return format;
  }

  @Override
  public long length() {
    return files.size();
  }

  @Override
  public @Nullable Load next(Supplier<ByteBuffer> target) {
    if (next == files.size()) {
      return null;
    }
    Path file = files.get(next++);
    return () -> {
      BufferedImage image = read(file);
      if (image.getWidth() != format.width() || image.getHeight() != format.height()) {
        throw new IOException(
            "%s is %dx%d, but the first image is %dx%d"
                .formatted(
                    file, image.getWidth(), image.getHeight(), format.width(), format.height()));
      }
      paint(format, target.get(), canvas -> canvas.drawImage(image, 0, 0, null));
    };
  }

  /** Paints over black, and puts the result in {@code target} as blue, green and red. */
  static void paint(Format format, ByteBuffer target, Consumer<Graphics2D> painter) {
    var frame = new BufferedImage(format.width(), format.height(), BufferedImage.TYPE_3BYTE_BGR);
    Graphics2D canvas = frame.createGraphics();
    painter.accept(canvas);
    canvas.dispose();
    target.put(((DataBufferByte) frame.getRaster().getDataBuffer()).getData());
  }

  private static BufferedImage read(Path file) throws IOException {
    BufferedImage image = ImageFile.read(file, Format::checkSize);
    // These two kinds of grey are drawn level for level, and much faster than they are converted.
    boolean plain =
        image.getType() == BufferedImage.TYPE_BYTE_GRAY
            || image.getType() == BufferedImage.TYPE_USHORT_GRAY;
    return ImageFile.isGrey(image) && !plain ? ImageFile.toRgb(image) : image;
  }

  private static boolean isImage(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    return !name.startsWith(".")
        && Arrays.stream(ImageIO.getReaderFileSuffixes()).anyMatch(s -> name.endsWith("." + s));
  }

  private static String paddedName(Path file) {
    return NUMBER
        .matcher(String.valueOf(file.getFileName()))
        .replaceAll(n -> "0".repeat(Math.max(0, 20 - n.group().length())) + n.group());
  }
}
