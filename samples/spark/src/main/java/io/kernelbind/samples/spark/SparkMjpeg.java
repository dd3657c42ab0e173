package io.kernelbind.samples.spark;

import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Progress;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import io.kernelbind.samples.mjpeg.AviWriter;
import io.kernelbind.samples.mjpeg.Clip;
import io.kernelbind.samples.mjpeg.Options;
import java.io.IOException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of the encoder on Spark. */
@Command(
    name = "spark",
    description =
        "Encodes a video as an M-JPEG AVI across Spark executors. Under spark-submit it uses that"
            + " cluster; otherwise it starts one on this machine.")
public final class SparkMjpeg extends Sample {
  @Mixin private Options options = new Options();

  @Option(
      names = "--executors",
      paramLabel = "N",
      converter = Positive.class,
      description = "Executor processes of the cluster on this machine. Default: ${DEFAULT-VALUE}.")
  private int executors = 2;

  /** Runs the encoder. */
  public static void main(String[] args) {
    System.exit(new SparkMjpeg().execute(args));
  }

  @Override
  protected void run(Report report) throws IOException {
    int quality = options.quality();
    try (OutputFile output = options.openOutput();
        Clip clip = options.openInput();
        var spark = new JavaSparkContext(settings())) {
      long start = System.nanoTime();
      int frames;
      try (Progress progress = progress("frames", clip.length() * repeat())) {
        frames = encode(spark, clip, quality, output, progress);
        for (int round = 1; round < repeat(); round++) {
          if (round == 1 + (repeat() - 1) / 10) {
            report.warmedUp();
          }
          try (Clip again = options.openInput()) {
            encode(spark, again, quality, output, progress);
          }
        }
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      output.commit();

      report.note("Wrote %s: %s", options.output(), Report.count(frames, "frame", "frames"));
      report.note("Frames per second: %,.1f", (double) frames * repeat() / seconds);
      for (ExecutorReport executor : ExecutorReport.ofAll(spark)) {
        report.note(
            "Executor %s, process %d, on %s: %s left",
            executor.id(),
            executor.process(),
            executor.device(),
            Report.count(executor.objectsLeft(), "driver object", "driver objects"));
      }
    }
  }

  private SparkConf settings() throws IOException {
    var settings = new SparkConf();
    if (!settings.contains("spark.master")) {
      settings = LoopbackCluster.settings(executors, 1);
    }
    String device = deviceOption();
    if ("all".equals(device)) {
      throw new IllegalArgumentException("--device all does not apply: Spark assigns the devices");
    }
    if (device != null) {
      settings.setExecutorEnv("KERNELBIND_DEVICE", device);
    }
    // A task's frames travel inside its message.
    return settings.setAppName("mjpeg").setIfMissing("spark.rpc.message.maxSize", "1024");
  }

  private static int encode(
      JavaSparkContext spark, Clip clip, int quality, OutputFile output, Progress progress)
      throws IOException {
    try (var avi = new AviWriter(output.path(), clip.format())) {
      ClusterEncoder.encode(spark, clip, quality, avi, progress::step);
      return avi.finish();
    }
  }
}
