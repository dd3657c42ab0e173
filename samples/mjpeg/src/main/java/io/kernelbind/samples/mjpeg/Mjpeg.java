package io.kernelbind.samples.mjpeg;

import io.kernelbind.Device;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Progress;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The encoder's command line. */
@Command(
    name = "mjpeg",
    description = "Encodes a video as an M-JPEG AVI. With --device all, every device takes part.")
public final class Mjpeg extends Sample {
  private static final int MOST_THREADS = 1024;

  /** Where frames are kept. */
  enum Memory {
    HOST,
    JAVA
  }

  @Mixin private Options options = new Options();

  @Option(
      names = {"-t", "--threads"},
      paramLabel = "N",
      converter = Positive.class,
      description = "Worker threads. Default: ${DEFAULT-VALUE}.")
  private int threads = Math.min(8, Runtime.getRuntime().availableProcessors());

  @Option(
      names = "--binding",
      paramLabel = "frame|thread|shared",
      description = "Bind for each frame, for each thread, or once. Default: shared.")
  private Bindings.Scope scope = Bindings.Scope.SHARED;

  @Option(
      names = "--arrays",
      paramLabel = "host|java",
      description =
          "Keep frames in page-locked host arrays, or in fresh Java arrays. Default: host on one"
              + " device, java on several.")
  private @Nullable Memory memory;

  /** Runs the encoder. */
  public static void main(String[] args) {
    System.exit(new Mjpeg().execute(args));
  }

  @Override
  protected void run(Report report) throws IOException, InterruptedException {
    if (threads > MOST_THREADS) {
      throw new IllegalArgumentException("--threads " + threads + " is over " + MOST_THREADS);
    }
    int quality = options.quality();
    try (OutputFile output = options.openOutput();
        Clip clip = options.openInput()) {
      Format format = clip.format();
      List<Device> devices = devices();
      Supplier<Workspace> workspaces =
          usesHostArrays(devices)
              ? () -> new HostWorkspace(devices.get(0), format, quality)
              : () -> new JavaWorkspace(format, quality);

      int frames;
      double seconds;
      try (var bindings = new Bindings(devices, scope, report::add);
          var encoder = new Encoder(bindings, threads, workspaces);
          Progress progress = progress("frames", clip.length() * repeat())) {
        long start = System.nanoTime();
        frames = encode(encoder, clip, output, progress);
        for (int round = 1; round < repeat(); round++) {
          if (round == 1 + (repeat() - 1) / 10) {
            report.warmedUp();
          }
          try (Clip again = options.openInput()) {
            encode(encoder, again, output, progress);
          }
        }
        seconds = (System.nanoTime() - start) / 1e9;
      }
      output.commit();

      report.note(
          "Wrote %s: %s of %dx%d, %.1f MiB",
          options.output(),
          Report.count(frames, "frame", "frames"),
          format.width(),
          format.height(),
          Files.size(options.output()) / (double) (1 << 20));
      report.note(
          "Frames per second: %,.1f, on %s",
          (double) frames * repeat() / seconds, Report.count(threads, "thread", "threads"));
    }
  }

  private boolean usesHostArrays(List<Device> devices) {
    if (memory == Memory.HOST && devices.size() > 1) {
      throw new IllegalArgumentException(
          "a host array belongs to one device, so --device all needs --arrays java");
    }
    return memory != Memory.JAVA && devices.size() == 1;
  }

  private static int encode(Encoder encoder, Clip clip, OutputFile output, Progress progress)
      throws IOException, InterruptedException {
    try (var avi = new AviWriter(output.path(), clip.format())) {
      encoder.encode(clip, avi, progress::step);
      return avi.finish();
    }
  }
}
