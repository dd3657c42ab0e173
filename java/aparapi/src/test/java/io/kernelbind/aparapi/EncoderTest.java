package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The DCT stage of a threaded video encoder, in each way that it might treat its bindings. */
class EncoderTest extends Fixture {
  private static final int BLOCKS = 12_000;

  @OpenCL.Resource("encoder/dct.cl")
  interface Dct extends OpenCL<Dct> {
    Dct rows(
        Range range,
        @GlobalReadWrite("matrix") float[] out,
        @GlobalReadWrite("matrix") float[] basis,
        @GlobalReadWrite("matrix") int[] in);

    Dct columns(
        Range range,
        @GlobalReadWrite("matrix") int[] out,
        @GlobalReadWrite("matrix") float[] basis,
        @GlobalReadWrite("matrix") float[] in);
  }

  enum Bound {
    PER_TASK,
    PER_THREAD,
    ONCE
  }

  @ParameterizedTest
  @CsvSource({
    "PER_TASK, true",
    "PER_TASK, false",
    "PER_THREAD, true",
    "PER_THREAD, false",
    "ONCE, true",
    "ONCE, false"
  })
  void encodesAndLeavesNothingHeld(Bound bound, boolean dispose) throws InterruptedException {
    encodeVideo(bound, dispose);
    if (!dispose) {
      Await.collectingUntil(
          "the dropped bindings are reclaimed",
          () -> {
            device.unwrap().trim();
            return Witness.held() == 0;
          });
    }
    Witness.assertClean();
  }

  private void encodeVideo(Bound bound, boolean dispose) throws InterruptedException {
    Dct shared = bound == Bound.ONCE ? device.bind(Dct.class) : null;
    Threads.run(
        Scale.of(3, 8),
        thread -> {
          Dct kept = bound == Bound.PER_THREAD ? device.bind(Dct.class) : shared;
          for (int frame = 0; frame < Scale.of(2, 50); frame++) {
            Dct dct = kept != null ? kept : device.bind(Dct.class);
            encodeFrame(dct, new Random(1000L * thread + frame));
            if (dispose && bound == Bound.PER_TASK) {
              dct.dispose();
            }
          }
          if (dispose && bound == Bound.PER_THREAD) {
            kept.dispose();
          }
        });
    if (dispose && shared != null) {
      shared.dispose();
    }
  }

  private static void encodeFrame(Dct dct, Random random) {
    int[] pixels = random.ints(64 * BLOCKS, -128, 128).toArray();
    float[] basis = new float[64];
    for (int i = 0; i < 64; i++) {
      basis[i] = (float) cosine(i / 8, i % 8);
    }
    float[] half = new float[pixels.length];
    int[] terms = new int[pixels.length];
    Range range = Range.create3D(8, 8, BLOCKS);

    dct.rows(range, half, basis, pixels).end();
    assertLastKernel(dct, "rows");
    dct.columns(range, terms, basis, half).end();
    assertLastKernel(dct, "columns");

    for (int block : new int[] {0, random.nextInt(BLOCKS), BLOCKS - 1}) {
      for (int term = 0; term < 64; term++) {
        double expected = 0;
        for (int i = 0; i < 64; i++) {
          expected += pixels[64 * block + i] * cosine(term / 8, i / 8) * cosine(term % 8, i % 8);
        }
        assertThat(terms[64 * block + term] - expected).isBetween(-0.51, 0.51);
      }
    }
  }

  private static void assertLastKernel(Dct dct, String name) {
    assertThat(dct.getProfileInfo())
        .filteredOn(step -> step.getType() == ProfileInfo.TYPE.X)
        .singleElement()
        .matches(step -> step.getLabel().equals(name) && step.getEnd() > step.getStart());
  }

  private static double cosine(int frequency, int position) {
    double norm = frequency == 0 ? Math.sqrt(0.125) : 0.5;
    return norm * Math.cos(Math.PI * frequency * (position + 0.5) / 8);
  }
}
