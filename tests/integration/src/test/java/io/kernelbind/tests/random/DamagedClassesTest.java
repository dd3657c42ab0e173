package io.kernelbind.tests.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A class whose file is damaged is refused with a reason, or else gives C that a driver takes. */
class DamagedClassesTest {
  private static final int TRIALS_FOR_A_PROGRAM = 250;
  private static final String MEMBERS =
      """
      record Span(int from, long to) {}
      enum Side { LEFT, RIGHT }
      %s
      @KernelMethod
      public static void damaged(int[] ints, double[] doubles, long[] out) {
        int id = Item.globalId(0);
        int[] tile = Item.local(int[].class, 4);
        Function scale = x -> x * id;
        try {
          switch (id > 2 ? Side.LEFT : Side.RIGHT) {
            case LEFT -> Atomics.add(tile, 0, new Span(scale.apply(3), id).hashCode());
            case RIGHT -> run(id, ints, doubles, out);
          }
        } finally {
          out[id] += tile[0];
        }
      }
      """;

  private final List<String> faults = new ArrayList<>();
  private int refused;
  private int changed;

  @Test
  void damageIsRefusedOrHarmless() {
    int trials = RandomJavaTest.count(500, 10_000);
    for (int done = 0; done < trials; done += TRIALS_FOR_A_PROGRAM) {
      damage(RandomJavaTest.SEED + done);
    }
    System.out.printf("%d damaged files: %d refused, %d changed%n", trials, refused, changed);
    assertThat(faults).isEmpty();
    assertThat(refused).isGreaterThan(trials / 4);
    assertThat(changed).isPositive();
  }

  private void damage(long first) {
    List<String> parameters = List.of("int id", "int[] ints", "double[] doubles", "long[] out");
    String members = MEMBERS.formatted(new Author(first, parameters).write("`MEMBERS 2`"));
    Compiled intact = Compiled.of(Family.CLASS, Family.FRAME.formatted(members), "-g");
    String original = Program.java(intact.load(Family.CLASS)).fingerprint(Device.best());
    List<String> names = List.copyOf(intact.files().keySet());
    for (long seed = first; seed < first + TRIALS_FOR_A_PROGRAM; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      String name = random.nextInt(4) > 0 ? Family.CLASS : names.get(random.nextInt(names.size()));
      Compiled served = intact.with(Map.of(name, damaged(intact.files().get(name), random)));
      Program program = Program.java(intact.load(Family.CLASS, served));
      boolean isTranslated = false;
      try {
        boolean isChanged = !program.fingerprint(Device.best()).equals(original);
        isTranslated = true;
        // A build takes as long as a hundred translations. The kernel may never end, so is not run.
        if (isChanged && changed++ % 32 == 0) {
          Device.best().load(program).dispose();
        }
      } catch (BuildException e) {
        refused++;
        if (isTranslated || e.getMessage().contains("internal")) {
          faults.add("Seed " + seed + ": " + e.getMessage());
        }
      } catch (RuntimeException | LinkageError e) {
        faults.add("Seed " + seed + ": " + e);
      }
    }
  }

  private static byte[] damaged(byte[] intact, SplittableRandom random) {
    byte[] bytes = intact.clone();
    for (int left = random.nextInt(4) == 0 ? 3 : 1; left > 0; left--) {
      // The code comes after the constants, and is the more likely to get past the reader.
      int at = Math.max(random.nextInt(bytes.length), random.nextInt(bytes.length));
      int from = random.nextInt(bytes.length);
      switch (random.nextInt(16)) {
        case 0 -> {
          return Arrays.copyOf(bytes, from);
        }
        case 1, 2 ->
            System.arraycopy(
                intact,
                from,
                bytes,
                at,
                Math.min(random.nextInt(2, 6), bytes.length - Math.max(at, from)));
        case 3, 4 -> bytes[at] = (byte) random.nextInt(-1, 1);
        case 5, 6, 7, 8 -> bytes[at] = (byte) random.nextInt(256);
        case 9, 10, 11 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        default -> bytes[at] += (byte) (random.nextBoolean() ? 1 : -1);
      }
    }
    return bytes;
  }
}
