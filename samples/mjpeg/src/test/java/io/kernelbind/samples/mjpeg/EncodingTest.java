package io.kernelbind.samples.mjpeg;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the encoder writes, as the JDK's own JPEG decoder sees it. */
@Witnessed
class EncodingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "64, 48, 420jpeg, false",
    "1, 1, 420, false",
    "33, 17, 420mpeg2, true",
    "531, 7, 420, true",
    "35, 50, 422, true",
    "47, 31, 444, false",
    "20, 21, mono, false"
  })
  void keepsThePictureAtAnySize(int width, int height, String colours, boolean limited)
      throws IOException {
    Path input =
        Files.write(folder.resolve("in.y4m"), Y4m.clip(width, height, colours, limited, 3));

    List<byte[]> frames = encode(input);

    assertThat(frames).hasSize(3);
    for (int frame = 0; frame < 3; frame++) {
      Raster planes = planes(frames.get(frame));
      assertThat(planes.getBounds().getSize()).isEqualTo(new Dimension(width, height));
      for (int plane = 0; plane < 3; plane++) {
        double squares = 0;
        for (int y = 0; y < height; y++) {
          for (int x = 0; x < width; x++) {
            double right =
                plane > 0 && colours.equals("mono") ? 128 : Y4m.sample(frame, plane, x, y);
            squares += Math.pow(planes.getSample(x, y, plane) - right, 2);
          }
        }
        double psnr = 10 * Math.log10(255 * 255 * width * height / squares);
        assertThat(psnr).as("frame %d, plane %d", frame, plane).isGreaterThan(40);
      }
    }
  }

  /** Noise has the longest codes and many bytes 0xFF; a fine chequer has the longest zero runs. */
  @Test
  void theTopQualityKeepsNoiseAndChequers() throws IOException {
    var image = new BufferedImage(400, 304, BufferedImage.TYPE_INT_RGB);
    var random = new Random(1);
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        double finest =
            Math.cos((2 * x + 1) * 7 * Math.PI / 16) * Math.cos((2 * y + 1) * 7 * Math.PI / 16);
        int grey =
            y < 8
                ? (int) Math.round(128 + 100 * finest)
                : y < 16 ? x / 8 % 2 * 255 : random.nextInt(256);
        image.setRGB(x, y, grey * 0x010101);
      }
    }
    Path images = Files.createDirectory(folder.resolve("images"));
    ImageIO.write(image, "bmp", images.resolve("a.bmp").toFile());

    Raster planes = planes(encode(images, "-q", 100).get(0));

    int worst = 0;
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        worst = Math.max(worst, Math.abs(planes.getSample(x, y, 0) - (image.getRGB(x, y) & 255)));
      }
    }
    assertThat(worst).isLessThanOrEqualTo(2);
    assertThat(encode(images, "-q", 1).get(0).length).isLessThan(encode(images).get(0).length / 4);
  }

  @Test
  void imagesComeInTheOrderOfTheirNumbersAndKeepTheirColours() throws IOException {
    Path images = Files.createDirectory(folder.resolve("images"));
    List<Color> colours = List.of(Color.RED, Color.GREEN, new Color(30, 90, 200));
    for (int i = 0; i < colours.size(); i++) {
      var image = new BufferedImage(19, 23, BufferedImage.TYPE_INT_ARGB);
      var canvas = image.createGraphics();
      canvas.setColor(colours.get(i));
      canvas.fillRect(0, 0, 19, 23);
      ImageIO.write(image, "png", images.resolve("shot" + (9 + i) + ".png").toFile());
    }
    Files.writeString(images.resolve("notes.txt"), "not a frame");

    List<byte[]> frames = encode(images);

    assertThat(frames).hasSize(3);
    for (int i = 0; i < 3; i++) {
      int found = ImageIO.read(new ByteArrayInputStream(frames.get(i))).getRGB(18, 22);
      for (int shift = 0; shift < 24; shift += 8) {
        int error = (found >> shift & 255) - (colours.get(i).getRGB() >> shift & 255);
        assertThat(error).isBetween(-3, 3);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "png, 8, false",
    "png, 16, false",
    "png, 8, true",
    "png, 16, true",
    "tif, 16, true",
    "tif, 32, false"
  })
  void greyKeepsItsLevel(String kind, int bits, boolean alpha) throws IOException {
    int type =
        switch (bits) {
          case 8 -> DataBuffer.TYPE_BYTE;
          case 16 -> DataBuffer.TYPE_USHORT;
          default -> DataBuffer.TYPE_FLOAT;
        };
    var model =
        new ComponentColorModel(
            ColorSpace.getInstance(ColorSpace.CS_GRAY),
            alpha,
            false,
            alpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
            type);
    var image = new BufferedImage(model, model.createCompatibleWritableRaster(16, 8), false, null);
    for (int i = 0; i < 16 * 8; i++) {
      float[] parts = {64 / 255f, i % 16 < 8 ? 1 : 0.5f};
      image.getRaster().setDataElements(i % 16, i / 16, model.getDataElements(parts, 0, null));
    }
    Path images = Files.createDirectory(folder.resolve("images"));
    assertThat(ImageIO.write(image, kind, images.resolve("a." + kind).toFile())).isTrue();

    Raster planes = planes(encode(images, "-q", 100).get(0));

    assertThat(planes.getSample(3, 3, 0)).isBetween(63, 65);
    assertThat(planes.getSample(12, 3, 0) - (alpha ? 32 : 64)).as("over black").isBetween(-1, 1);
  }

  @Test
  void theReportOfOneSmallFrameClaimsNothingFalse() {
    assertThat(Run.succeed("-o", output(), "--frames", 1, "--size", "1x1", "-t", 1))
        .contains("1 frame of 1x1", "try --repeat")
        .containsPattern("on 1 thread\\R")
        .doesNotContain(">0.00")
        .doesNotContainPattern("growth: [+-]");
  }

  @ParameterizedTest
  @CsvSource({"frame, java, 8", "frame, host, 3", "thread, host, 8", "shared, java, 5"})
  void everyWayToBindGivesTheSameBytes(String binding, String arrays, int threads)
      throws IOException {
    Path input = Files.write(folder.resolve("in.y4m"), Y4m.clip(70, 50, "420", true, 40));
    Run.succeed(input, "-o", folder.resolve("plain.avi"), "-t", 1);

    String report =
        Run.succeed(input, "-o", output(), "--binding", binding, "--arrays", arrays, "-t", threads);

    assertThat(output()).hasSameBinaryContentAs(folder.resolve("plain.avi"));
    assertThat(report).contains("40 frames of 70x50", "Frames per second", "40 calls on", "planar");
  }

  @Test
  void withNoInputItDrawsAClipThatMoves() throws IOException {
    String report = Run.succeed("-o", output(), "--frames", 4, "--size", "90x50", "--repeat", 2);

    List<byte[]> frames = Avi.frames(output());
    assertThat(frames).hasSize(4);
    assertThat(frames.get(3)).isNotEqualTo(frames.get(0));
    assertThat(report).contains("8 calls on");
  }

  @Test
  void deviceAllUsesTwoDevices() throws IOException {
    Assumptions.assumeTrue(Device.all().size() == 1 && Drivers.isPocl(Device.best()));
    String driver = Device.best().name().startsWith("pthread") ? "pthread" : "cpu";
    Path input = Files.write(folder.resolve("in.y4m"), Y4m.clip(160, 120, "420", true, 60));
    Run.succeed(input, "-o", folder.resolve("plain.avi"));

    String report =
        Jvm.of(Mjpeg.class, input, "-o", output(), "--device", "all", "-t", 8)
            .environment("POCL_DEVICES", driver + " " + driver)
            .succeed();

    assertThat(output()).hasSameBinaryContentAs(folder.resolve("plain.avi"));
    assertThat(report)
        .containsPattern("[1-9]\\d* calls? on .*, [1-9]\\d* calls? on ")
        .contains("objects left: 0");
  }

  private Path output() {
    return folder.resolve("out.avi");
  }

  private List<byte[]> encode(Path input, Object... options) throws IOException {
    var arguments = new ArrayList<Object>(List.of(input, "-o", output()));
    arguments.addAll(List.of(options));
    Run.succeed(arguments.toArray());
    return Avi.frames(output());
  }

  /** Decodes to Y, Cb and Cr, and fails on anything that the decoder frowns at. */
  private static Raster planes(byte[] jpeg) throws IOException {
    ImageReader reader = ImageIO.getImageReadersByFormatName("jpeg").next();
    var warnings = new ArrayList<String>();
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
    reader.setInput(new MemoryCacheImageInputStream(new ByteArrayInputStream(jpeg)));
    Raster planes = reader.readRaster(0, null);
    reader.dispose();
    assertThat(warnings).isEmpty();
    return planes;
  }
}
