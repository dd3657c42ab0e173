package io.kernelbind.samples.laplacian;

import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The filters' command line. */
@Command(
    name = "laplacian",
    description =
        "Filters an 8- or 16-bit photograph. With --repeat, the further rounds filter crops and"
            + " aliases of it.")
public final class Laplacian extends Sample {
  enum Filter {
    LAPLACIAN,
    BLUR,
    BILATERAL
  }

  @Parameters(arity = "0..1", paramLabel = "IN.png", description = "With none, a scene is drawn.")
  private @Nullable Path input;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUT.png",
      description = "The PNG to write. Default: ${DEFAULT-VALUE}.")
  private Path output = Path.of("filtered.png");

  @Option(
      names = "--filter",
      paramLabel = "laplacian|blur|bilateral",
      description = "Default: laplacian.")
  private Filter filter = Filter.LAPLACIAN;

  @Option(
      names = "--detail",
      paramLabel = "X",
      description =
          "For laplacian: -1 smooths, 0 changes nothing, up to 10. Default: ${DEFAULT-VALUE}.")
  private float detail = 1.5f;

  @Option(
      names = "--radius",
      paramLabel = "PIXELS",
      description = "For blur and bilateral. Default: ${DEFAULT-VALUE}.")
  private int radius = 8;

  @Option(
      names = "--crop",
      paramLabel = "X,Y,W,H",
      split = ",",
      hideParamSyntax = true,
      description = "Filter only this rectangle, and leave the rest as it is.")
  private @Nullable List<Integer> crop;

  @Option(
      names = "--width",
      paramLabel = "PIXELS",
      converter = Positive.class,
      description = "The width of the drawn scene. Default: ${DEFAULT-VALUE}.")
  private int width = 900;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Laplacian().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    try (OutputFile file = OutputFile.open(output)) {
      Picture picture = open();
      Photo photo = picture.toPhoto();
      Photo chosen = chosenPart(photo);
      try (var filters = new Filters(device())) {
        repeat(
            report,
            round -> {
              if (round == 0) {
                apply(filters, chosen, chosen);
              } else {
                filterCrops(filters, chosen.copy(), round);
              }
            });
        report.add(filters.profile());
      }
      picture.setColours(photo);
      picture.writePng(file.path());
      file.commit();
      report.note(
          "Wrote %s: %dx%d, %d bits, %s filter",
          output,
          photo.width(),
          photo.height(),
          picture.bits(),
          filter.name().toLowerCase(Locale.ROOT));
    }
  }

  /** Takes turns at the ways in which an input and an output can share an array, or not. */
  private void filterCrops(Filters filters, Photo photo, int round) {
    var random = new SplittableRandom(round);
    int w = 1 + random.nextInt((photo.width() + 1) / 2);
    int h = 1 + random.nextInt(photo.height());
    int top = random.nextInt(photo.height() - h + 1);
    Photo left = photo.crop(0, top, w, h);
    Photo right = photo.crop(photo.width() - w, top, w, h);
    switch (round % 4) {
      case 0 -> apply(filters, photo, photo);
      case 1 -> apply(filters, left, left);
      case 2 -> apply(filters, left, left.partlyOverlaps(right) ? left : right);
      default -> apply(filters, right, Photo.black(w, h));
    }
  }

  private void apply(Filters filters, Photo from, Photo to) {
    switch (filter) {
      case LAPLACIAN -> filters.laplacian(from, to, detail);
      case BLUR -> filters.blur(from, to, radius);
      case BILATERAL -> filters.bilateral(from, to, radius);
    }
  }

  private Picture open() throws IOException {
    return input == null
        ? new Picture(Landscape.draw(width, width - width / 3))
        : Picture.read(input);
  }

  private Photo chosenPart(Photo photo) {
    if (crop == null) {
      return photo;
    }
    if (crop.size() != 4) {
      throw new IllegalArgumentException("--crop takes four numbers, as in 10,20,300,200");
    }
    return photo.crop(crop.get(0), crop.get(1), crop.get(2), crop.get(3));
  }
}
