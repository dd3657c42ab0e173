package io.kernelbind.samples.volume;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.kernelbind.Range;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Progress;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of the smoother. */
@Command(
    name = "volume",
    description =
        "Smooths a 3-D stack in a memory-mapped file, within a small budget. Ctrl-C stops it.")
public final class Volume extends Sample {
  /** The most of a file that is mapped at once, which is also the step of the progress bar. */
  long windowBytes = 64 << 20;

  @Parameters(
      arity = "0..1",
      paramLabel = "INPUT",
      description = "Raw little-endian 16-bit voxels. Default: a drawn ball in noise.")
  private @Nullable Path input;

  @Option(
      names = "--size",
      paramLabel = "WxHxD",
      split = "x",
      hideParamSyntax = true,
      converter = Positive.class,
      description = "Default: 256x256x1024.")
  private List<Integer> size = List.of(256, 256, 1024);

  @Option(
      names = "--budget",
      paramLabel = "BYTES",
      description = "The most that the device may hold. Default: 16m.")
  private String budget = "16m";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "RAW",
      description = "Default: volume.raw.")
  private Path output = Path.of("volume.raw");

  @Option(
      names = "--slice",
      paramLabel = "PNG",
      description = "The middle plane, before and after. Default: volume.png.")
  private Path slice = Path.of("volume.png");

  private volatile @Nullable CompletableFuture<Void> running;
  private volatile boolean stopped;

  /** Runs the sample. */
  public static void main(String[] args) {
    var volume = new Volume();
    var ended = new CompletableFuture<Integer>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  volume.stop();
                  ended.join();
                }));
    try {
      ended.complete(volume.execute(args));
    } finally {
      ended.complete(1);
    }
    System.exit(ended.join());
  }

  /** A split call stops at its next piece. */
  private void stop() {
    stopped = true;
    CompletableFuture<Void> call = running;
    if (call != null) {
      call.cancel(false);
    }
  }

  @Override
  protected void run(Report report) throws Exception {
    if (size.size() != 3 || (long) size.get(0) * size.get(1) > 1 << 26) {
      throw new IllegalArgumentException(
          "--size takes three numbers, as in 512x512x300, and a plane has up to 2^26 voxels");
    }
    System.setProperty("kernelbind.memory", budget);
    try (OutputFile raw = OutputFile.open(output);
        OutputFile png = OutputFile.open(slice);
        FileChannel from =
            input == null
                ? FileChannel.open(
                    Files.createTempFile("volume", ".raw"), READ, WRITE, DELETE_ON_CLOSE)
                : FileChannel.open(input);
        FileChannel to = FileChannel.open(raw.path(), READ, WRITE);
        Smoother smoother = device().bind(Smoother.class)) {
      var in = new Stack(from, size.get(0), size.get(1), size.get(2));
      var out = new Stack(to, in.width(), in.height(), in.depth());
      if (input == null) {
        in.draw();
      }
      if (from.size() != in.planeBytes() * in.depth()) {
        throw new IOException(
            "%s has %s bytes, and --size needs %s"
                .formatted(input, from.size(), in.planeBytes() * in.depth()));
      }
      repeat(report, round -> smooth(smoother, in, out));
      var picture = new BufferedImage(2 * in.width(), in.height(), BufferedImage.TYPE_INT_RGB);
      in.showMiddle(picture, 0);
      out.showMiddle(picture, in.width());
      ImageIO.write(picture, "png", png.path().toFile());
      raw.commit();
      png.commit();
      report.note(
          "Smoothed %,d bytes within a budget of %,d, into %s and %s",
          from.size(), device().memoryBudget(), output, slice);
      report.add(smoother.profile());
    } catch (CancellationException e) {
      report.note("Stopped, and wrote nothing");
    }
  }

  private void smooth(Smoother smoother, Stack in, Stack out) throws IOException {
    int planes = (int) Math.max(1, windowBytes / in.planeBytes());
    try (Progress progress = progress("windows", (in.depth() + planes - 1) / planes)) {
      for (int first = 0; first < in.depth(); first += planes) {
        // Windows overlap by a plane on each side, and the one before keeps what it has made.
        int from = Math.max(0, first - 1);
        int to = (int) Math.min(in.depth(), first + planes + 1L);
        ShortBuffer target = out.map(READ_WRITE, from, to);
        short[] kept = new short[(first - from) * in.width() * in.height()];
        target.get(0, kept);
        CompletableFuture<Void> call =
            smoother.smooth(
                Range.of(in.width(), in.height(), to - from), in.map(READ_ONLY, from, to), target);
        running = call;
        if (stopped) {
          call.cancel(false);
        }
        call.join();
        target.put(0, kept);
        progress.step();
      }
    }
  }
}
