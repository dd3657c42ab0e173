package io.kernelbind.algorithms;

import java.util.random.RandomGenerator;

/**
 * The random numbers of {@code <kernelbind/random.h>}, in Java, and so in kernels in Java too.
 *
 * <pre>{@code
 * parallel.forEach(paths.length, i -> paths[i] = simulate(new Philox(seed, i)));
 * }</pre>
 *
 * <p>Each static method gives element {@code index} of the stream that {@code seed} names, with the
 * bits that a kernel gets. Normal numbers may differ by the rounding of the device's {@code log},
 * {@code sqrt}, {@code sinpi} and {@code cospi}. None is fit for cryptography, and a generator is
 * for one thread.
 */
public final class Philox implements RandomGenerator {
  private final long seed;
  private final long stream;

  /** The block that holds the next word, and that word's place in it. */
  private long block;

  private int word;

  /** The block's words, two in each, once the first has been drawn. */
  private long low;

  private long high;

  /** Draws the elements of the stream that a seed names, from the first on. */
  public Philox(long seed) {
    this(seed, 0);
  }

  /**
   * One of a seed's 2<sup>64</sup> streams, which do not overlap. Its number is the upper half of
   * the counter, and the static methods give number 0.
   */
  public Philox(long seed, long stream) {
    this.seed = seed;
    this.stream = stream;
  }

  /** The next word, as {@link #randomInt}. */
  @Override
  public int nextInt() {
    if (word == 0) {
      encrypt();
    }
    long pair = word < 2 ? low : high;
    int drawn = (int) (word % 2 == 0 ? pair : pair >>> 32);
    word = (word + 1) % 4;
    return drawn;
  }

  /** The next two words, the low one first, as {@link #randomLong}. */
  @Override
  public long nextLong() {
    return join(nextInt(), nextInt());
  }

  /** Philox4x32-10 of a counter of four words and a key of two, as {@code kb_philox}. */
  public static int[] block(int[] counter, int[] key) {
    if (counter.length != 4 || key.length != 2) {
      throw new IllegalArgumentException(
          "Philox.block: the counter must have 4 words and the key 2, not %s and %s"
              .formatted(counter.length, key.length));
    }
    var it = new Philox(join(key[0], key[1]), join(counter[2], counter[3]));
    it.block = join(counter[0], counter[1]);
    return new int[] {it.nextInt(), it.nextInt(), it.nextInt(), it.nextInt()};
  }

  /** Any {@code int}, as {@code kb_random_int}. */
  public static int randomInt(long seed, long index) {
    return (int) (randomLong(seed, index >>> 1) >>> (32 * (index & 1)));
  }

  /** Any {@code long}, as {@code kb_random_long}. */
  public static long randomLong(long seed, long index) {
    var it = new Philox(seed);
    it.block = index >>> 1;
    it.encrypt();
    return (index & 1) == 0 ? it.low : it.high;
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

  /** Works out the words of the block, and moves on to the next. */
  private void encrypt() {
    int w0 = (int) block;
    int w1 = (int) (block >>> 32);
    int w2 = (int) stream;
    int w3 = (int) (stream >>> 32);
    for (int round = 0; round < 10; round++) {
      long a = Integer.toUnsignedLong(w0) * 0xD2511F53L;
      long b = Integer.toUnsignedLong(w2) * 0xCD9E8D57L;
      w0 = (int) (b >>> 32) ^ w1 ^ ((int) seed + round * 0x9E3779B9);
      w1 = (int) b;
      w2 = (int) (a >>> 32) ^ w3 ^ ((int) (seed >>> 32) + round * 0xBB67AE85);
      w3 = (int) a;
    }
    low = join(w0, w1);
    high = join(w2, w3);
    block++;
  }

  private static long join(int low, int high) {
    return ((long) high << 32) | Integer.toUnsignedLong(low);
  }
}
