package io.kernelbind.samples.deblur;

import io.kernelbind.Parallel;
import io.kernelbind.samples.ImageFile;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import io.kernelbind.signal.Convolution;
import io.kernelbind.signal.Edge;
import io.kernelbind.signal.Fft;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of the sharpener. */
@Command(name = "deblur", description = "Sharpens a photograph that is out of focus.")
public final class Deblur extends Sample {
  @Parameters(
      arity = "0..1",
      paramLabel = "INPUT",
      description = "A picture. Default: a drawn one, with --simulate.")
  private @Nullable Path input;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PNG",
      description = "Default: deblur.png.")
  private Path output = Path.of("deblur.png");

  @Option(
      names = "--radius",
      paramLabel = "PIXELS",
      description = "Of the disc that the lens makes of a point, from 0.5 to 100. Default: 5.")
  private double radius = 5;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Positive.class,
      description = "More give more detail, and more noise. Default: 100.")
  private int rounds = 100;

  @Option(
      names = "--simulate",
      description = "Blur a sharp picture first, and write that and the result side by side.")
  private boolean simulate;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Deblur().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    if (!(radius >= 0.5 && radius <= 100)) {
      throw new IllegalArgumentException("--radius must be from 0.5 to 100");
    }
    var lens = new Lens(radius);
    boolean isSharp = simulate || input == null;
    BufferedImage picture =
        input == null ? drawn() : ImageFile.toRgb(ImageFile.read(input, Deblur::checkSize));
    try (OutputFile file = OutputFile.open(output);
        Fft fft = Fft.on(device());
        Parallel parallel = Parallel.on(device())) {
      BufferedImage seen = isSharp ? blur(picture, lens) : picture;
      BufferedImage[] found = {seen};
      repeat(report, round -> found[0] = sharpen(seen, lens, fft, parallel));
      ImageIO.write(isSharp ? beside(seen, found[0]) : found[0], "png", file.path().toFile());
      file.commit();
      report.note("Wrote %s after %s", output, Report.count(rounds, "round", "rounds"));
      if (isSharp) {
        report.note(
            "PSNR: %.1f dB blurred, %.1f dB sharpened",
            psnr(seen, picture), psnr(found[0], picture));
      }
      report.add(parallel.profile());
    }
  }

  private BufferedImage blur(BufferedImage picture, Lens lens) {
    int height = picture.getHeight();
    int width = picture.getWidth();
    try (Convolution convolution = Convolution.on(device())) {
      float[] sharp = Planes.of(picture, height, width).light();
      float[] soft = convolution.convolve(sharp, lens.weights(), Edge.REFLECT, height, width);
      return new Planes(soft, height, width).toPicture(height, width);
    }
  }

  private BufferedImage sharpen(BufferedImage picture, Lens lens, Fft fft, Parallel parallel) {
    int height = Fft.fastLength(picture.getHeight() + 8 * lens.reach());
    int width = Fft.fastLength(picture.getWidth() + 8 * lens.reach());
    float[] seen = Planes.of(picture, height, width).light();
    float[] found =
        new RichardsonLucy(fft, parallel, height, width)
            .sharpen(seen, lens.spread(height, width), rounds);
    return new Planes(found, height, width).toPicture(picture.getHeight(), picture.getWidth());
  }

  private static double psnr(BufferedImage a, BufferedImage b) {
    double squares = 0;
    for (int y = 0; y < a.getHeight(); y++) {
      for (int x = 0; x < a.getWidth(); x++) {
        for (int shift = 0; shift < 24; shift += 8) {
          squares +=
              Math.pow(((a.getRGB(x, y) >> shift) & 255) - ((b.getRGB(x, y) >> shift) & 255), 2);
        }
      }
    }
    return 10 * Math.log10(255.0 * 255 * 3 * a.getWidth() * a.getHeight() / squares);
  }

  private static BufferedImage beside(BufferedImage left, BufferedImage right) {
    int width = left.getWidth();
    var both = new BufferedImage(2 * width, left.getHeight(), BufferedImage.TYPE_INT_RGB);
    both.getRaster().setRect(0, 0, left.getRaster());
    both.getRaster().setRect(width, 0, right.getRaster());
    return both;
  }

  private static void checkSize(int width, int height) {
    if (Math.max(width, height) > 1 << 13) {
      throw new IllegalArgumentException(width + "x" + height + " has a side of over 8,192 pixels");
    }
  }

  /** Spokes, which grow finer towards their hub. */
  private static BufferedImage drawn() {
    int side = 200;
    var picture = new BufferedImage(side, side, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        double angle = Math.atan2(y - side / 2.0, x - side / 2.0);
        picture.setRGB(x, y, Math.sin(18 * angle) > 0 ? 0xE8D8A0 : 0x304878);
      }
    }
    return picture;
  }
}
