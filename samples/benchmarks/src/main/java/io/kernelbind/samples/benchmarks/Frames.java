package io.kernelbind.samples.benchmarks;

import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The DCT stage of a threaded video encoder. The time is wall time per frame. */
final class Frames {
  static final int BLOCKS = 12_000;
  static final int SAMPLES = 64 * BLOCKS;

  /** Frames for each thread in one round. */
  static final int ROUND = 60;

  /** What one thread uses. */
  interface Encoder {
    /** Transforms the {@link #SAMPLES} at an offset, and returns the coefficients by index. */
    IntUnaryOperator encode(int[] video, int offset);

    void dispose();
  }

  private Frames() {}

  static Trial trial(int threads, int framesEach, Supplier<Encoder> maker) {
    int[] video = new Random(1).ints(SAMPLES + framesEach, -128, 128).toArray();
    List<Encoder> encoders = Stream.generate(maker).limit(threads).toList();
    var crew =
        new Crew(
            encoders.stream()
                .<Runnable>map(encoder -> () -> encodeAll(encoder, video, framesEach))
                .toList());
    return new Trial(
        threads * framesEach,
        crew::round,
        () -> {
          crew.close();
          encoders.forEach(Encoder::dispose);
        });
  }

  /** Row u holds the cosine of frequency u. */
  static float[] basis() {
    float[] basis = new float[64];
    for (int u = 0; u < 8; u++) {
      for (int x = 0; x < 8; x++) {
        double norm = u == 0 ? Math.sqrt(0.125) : 0.5;
        basis[8 * u + x] = (float) (norm * Math.cos(Math.PI * u * (x + 0.5) / 8));
      }
    }
    return basis;
  }

  /** Each frame starts one sample later than the last, and has one block's DC term checked. */
  private static void encodeAll(Encoder encoder, int[] video, int frames) {
    for (int frame = 0; frame < frames; frame++) {
      IntUnaryOperator coefficients = encoder.encode(video, frame);
      int start = 64 * Math.floorMod(frame * 7919 - 1, BLOCKS);
      double expected = 0;
      for (int i = 0; i < 64; i++) {
        expected += video[frame + start + i] / 8.0;
      }
      int found = coefficients.applyAsInt(start);
      if (Math.abs(found - expected) > 0.51) {
        throw new WrongResult("a DC term of frame " + frame, found, expected);
      }
      Pulse.beat();
    }
  }
}
