package io.kernelbind.samples.mjpeg;

import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Sample;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say what to encode and where to put it. */
public final class Options {
  @Parameters(
      arity = "0..1",
      paramLabel = "INPUT",
      description =
          "A Y4M file, a folder of images, or any video if ffmpeg is installed. With none, a clip"
              + " is drawn.")
  private @Nullable Path input;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The AVI to write. Default: ${DEFAULT-VALUE}.")
  private Path output = Path.of("out.avi");

  @Option(
      names = {"-q", "--quality"},
      paramLabel = "N",
      description = "From 1 to 100. Default: ${DEFAULT-VALUE}.")
  private int quality = 85;

  @Option(
      names = "--fps",
      paramLabel = "N",
      converter = Sample.Positive.class,
      description = "The frame rate of images and of the drawn clip. Default: ${DEFAULT-VALUE}.")
  private int fps = 25;

  @Option(
      names = "--frames",
      paramLabel = "N",
      converter = Sample.Positive.class,
      description = "The length of the drawn clip. Default: ${DEFAULT-VALUE}.")
  private int frames = 125;

  @Option(
      names = "--size",
      paramLabel = "WxH",
      description = "The size of the drawn clip. Default: ${DEFAULT-VALUE}.")
  private String size = "1280x720";

  /** Returns the name of the output. */
  public Path output() {
    return output;
  }

  /** Returns the quality, from 1 to 100. */
  public int quality() {
    Quantisation.check(quality);
    return quality;
  }

  /** Starts the output, which replaces an earlier file only when it is committed. */
  public OutputFile openOutput() throws IOException {
    if (input != null && Files.exists(output) && Files.isSameFile(input, output)) {
      throw new IOException("cannot write " + output + ": it is the input");
    }
    return OutputFile.open(output);
  }

  /** Opens the input at its first frame. */
  public Clip openInput() throws IOException {
    if (input == null) {
      return new DrawnClip(drawnFormat(), frames);
    }
    if (Files.isDirectory(input)) {
      return new ImageClip(input, fps);
    }
    // A pipe cannot be looked into first, so it has to be Y4M.
    if (Files.isRegularFile(input) && !isY4m(input)) {
      return new FfmpegClip(input, input + " is not Y4M");
    }
    try {
      return Y4mClip.open(input);
    } catch (Y4mHeader.UnusualColours e) {
      if (!Files.isRegularFile(input)) {
        throw e;
      }
      // ffmpeg takes a Y4M file that ends inside a frame for a shorter clip.
      Y4mClip.checkWhole(input, e.frameBytes);
      return new FfmpegClip(input, String.valueOf(e.getMessage()));
    }
  }

  private Format drawnFormat() {
    if (!size.matches("\\d{1,9}x\\d{1,9}")) {
      throw new IllegalArgumentException("--size " + size + " is not of the form 1280x720");
    }
    String[] sides = size.split("x", 2);
    return Format.ofImages(Integer.parseInt(sides[0]), Integer.parseInt(sides[1]), fps);
  }

  private static boolean isY4m(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(Y4mHeader.MAGIC.length());
      if (start.length == 0) {
        throw new IOException(file + " is empty");
      }
      return new String(start, StandardCharsets.ISO_8859_1).equals(Y4mHeader.MAGIC);
    }
  }
}
