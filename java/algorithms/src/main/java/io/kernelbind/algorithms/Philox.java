package io.kernelbind.algorithms;

/**
 * The random numbers of {@code <kernelbind/random.h>}, in Java. Each method gives element {@code
 * index} of the stream that {@code seed} names, with the bits that a kernel gets. Normal numbers
 * may differ by the rounding of the device's {@code log}, {@code sqrt}, {@code sinpi} and {@code
 * cospi}. None is fit for cryptography.
 */
public final class Philox {
  private Philox() {}

  /** Philox4x32-10 of a counter of four words and a key of two, as {@code kb_philox}. */
  public static int[] block(int[] counter, int[] key) {
    if (counter.length != 4 || key.length != 2) {
      throw new IllegalArgumentException(
          "Philox.block: the counter must have 4 words and the key 2, not %s and %s"
              .formatted(counter.length, key.length));
    }
    int[] words = counter.clone();
    for (int round = 0; round < 10; round++) {
      long a = Integer.toUnsignedLong(words[0]) * 0xD2511F53L;
      long b = Integer.toUnsignedLong(words[2]) * 0xCD9E8D57L;
      words[0] = (int) (b >>> 32) ^ words[1] ^ (key[0] + round * 0x9E3779B9);
      words[1] = (int) b;
      words[2] = (int) (a >>> 32) ^ words[3] ^ (key[1] + round * 0xBB67AE85);
      words[3] = (int) a;
    }
    return words;
  }

  /** Any {@code int}, as {@code kb_random_int}. */
  public static int randomInt(long seed, long index) {
    return block(seed, index >>> 2)[(int) index & 3];
  }

  /** Any {@code long}, as {@code kb_random_long}. */
  public static long randomLong(long seed, long index) {
    int[] words = block(seed, index >>> 1);
    int low = 2 * ((int) index & 1);
    return ((long) words[low + 1] << 32) | Integer.toUnsignedLong(words[low]);
  }

  /** From 0 to just below 1, as {@code kb_uniform_float}. */
  public static float uniformFloat(long seed, long index) {
    return (randomInt(seed, index) >>> 8) * 0x1p-24f;
  }

  /** From 0 to just below 1, as {@code kb_uniform_double}. */
  public static double uniformDouble(long seed, long index) {
    return (double) (randomLong(seed, index) >>> 11) * 0x1p-53;
  }

  /** With a mean of 0 and a deviation of 1, as {@code kb_normal_float}. */
  public static float normalFloat(long seed, long index) {
    return (float) boxMuller(uniformFloat(seed, index & ~1L), uniformFloat(seed, index | 1), index);
  }

  /** With a mean of 0 and a deviation of 1, as {@code kb_normal_double}. */
  public static double normalDouble(long seed, long index) {
    return boxMuller(uniformDouble(seed, index & ~1L), uniformDouble(seed, index | 1), index);
  }

  private static double boxMuller(double u, double turn, long index) {
    double angle = 2 * Math.PI * turn;
    return Math.sqrt(-2 * Math.log(1 - u)) * ((index & 1) == 0 ? Math.cos(angle) : Math.sin(angle));
  }

  private static int[] block(long seed, long block) {
    return block(
        new int[] {(int) block, (int) (block >>> 32), 0, 0},
        new int[] {(int) seed, (int) (seed >>> 32)});
  }
}
