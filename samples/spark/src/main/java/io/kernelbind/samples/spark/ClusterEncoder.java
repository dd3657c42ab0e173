package io.kernelbind.samples.spark;

import io.kernelbind.samples.mjpeg.AviWriter;
import io.kernelbind.samples.mjpeg.Clip;
import io.kernelbind.samples.mjpeg.Dct;
import io.kernelbind.samples.mjpeg.Format;
import io.kernelbind.samples.mjpeg.JavaWorkspace;
import io.kernelbind.spark.SparkBinding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Encodes a clip on executors, a stretch at a time so that the driver's memory is bounded. */
final class ClusterEncoder {
  private static final int STRETCH_BYTES = 64 << 20;

  private ClusterEncoder() {}

  /** Encodes the whole clip, and runs {@code written} after each frame. */
  static void encode(
      JavaSparkContext spark, Clip clip, int quality, AviWriter avi, Runnable written)
      throws IOException {
    for (var frames = nextStretch(clip); !frames.isEmpty(); frames = nextStretch(clip)) {
      int tasks = Math.min(frames.size(), spark.defaultParallelism());
      for (byte[] jpeg :
          jpegs(spark.parallelize(frames, tasks), clip.format(), quality).collect()) {
        avi.write(ByteBuffer.wrap(jpeg));
        written.run();
      }
    }
  }

  /** Turns frames of pixels into JPEG files. */
  static JavaRDD<byte[]> jpegs(JavaRDD<byte[]> frames, Format format, int quality) {
    SparkBinding<Dct> handle = SparkBinding.of(Dct.class);
    return frames.mapPartitions(
        partition -> {
          Dct dct = handle.open();
          var workspace = new JavaWorkspace(format, quality);
          var jpegs = new ArrayList<byte[]>();
          while (partition.hasNext()) {
            workspace.pixels().put(partition.next());
            jpegs.add(copy(workspace.encode(dct)));
          }
          return jpegs.iterator();
        });
  }

  static List<byte[]> nextStretch(Clip clip) throws IOException {
    int size = clip.format().frameBytes();
    var frames = new ArrayList<byte[]>();
    while (frames.size() < Math.max(1, STRETCH_BYTES / size)) {
      byte[] pixels = new byte[size];
      Clip.Load load = clip.next(() -> ByteBuffer.wrap(pixels));
      if (load == null) {
        break;
      }
      load.finish();
      frames.add(pixels);
    }
    return frames;
  }

  private static byte[] copy(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }
}
