package io.kernelbind.samples.kmeans;

import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.samples.ImageFile;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of the colour reducer. */
@Command(name = "kmeans", description = "Reduces a picture to a few colours.")
public final class Kmeans extends Sample {
  private static final int MOST_ROUNDS = 50;

  @Parameters(
      arity = "0..1",
      paramLabel = "INPUT",
      description = "A picture. Default: a drawn one.")
  private @Nullable Path input;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PNG",
      description = "Default: kmeans.png.")
  private Path output = Path.of("kmeans.png");

  @Option(
      names = {"-k", "--colours"},
      paramLabel = "N",
      converter = Positive.class,
      description = "Up to 256. Default: 8.")
  private int count = 8;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Kmeans().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    if (count > 256) {
      throw new IllegalArgumentException("--colours must be at most 256");
    }
    BufferedImage picture =
        input == null ? drawn() : ImageFile.toRgb(ImageFile.read(input, Kmeans::checkSize));
    int width = picture.getWidth();
    int height = picture.getHeight();
    int[] pixels = picture.getRGB(0, 0, width, height, null, 0, width);
    var reduced = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    try (OutputFile file = OutputFile.open(output)) {
      repeat(
          report, round -> reduced.setRGB(0, 0, width, height, reduce(pixels, report), 0, width));
      ImageIO.write(reduced, "png", file.path().toFile());
      file.commit();
    }
    report.note("Wrote %s in at most %s", output, Report.count(count, "colour", "colours"));
  }

  private int[] reduce(int[] pixels, Report report) {
    int[] colours =
        new Random(1)
            .ints(0, pixels.length)
            .limit(100L * count)
            .map(i -> pixels[i] & 0xFFFFFF)
            .distinct()
            .limit(count)
            .toArray();
    try (Scope scope = device().scope()) {
      Palette palette = scope.bind(Palette.class);
      Algorithms algorithms = scope.add(Algorithms.on(device()));
      DeviceArray<int[]> resident = scope.upload(pixels);
      int[] before = {};
      for (int round = 0; round < MOST_ROUNDS && !Arrays.equals(before, colours); round++) {
        before = colours.clone();
        palette.improve(algorithms, resident, colours);
      }
      int[] painted = palette.paint(palette.nearest(resident, colours, colours.length), colours);
      report.add(palette.profile());
      return painted;
    }
  }

  private static void checkSize(int width, int height) {
    if ((long) width * height > 1 << 26) {
      throw new IllegalArgumentException(width + "x" + height + " is more than 2^26 pixels");
    }
  }

  private static BufferedImage drawn() {
    var picture = new BufferedImage(256, 128, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < 256 * 128; i++) {
      picture.setRGB(
          i % 256, i / 256, java.awt.Color.HSBtoRGB(i % 256 / 256f, 0.8f, 1 - i / 65536f));
    }
    return picture;
  }
}
