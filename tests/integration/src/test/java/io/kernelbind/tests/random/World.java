package io.kernelbind.tests.random;

import io.kernelbind.tests.random.Specimens.Animal;
import io.kernelbind.tests.random.Specimens.Bird;
import io.kernelbind.tests.random.Specimens.Box;
import io.kernelbind.tests.random.Specimens.Circle;
import io.kernelbind.tests.random.Specimens.Colour;
import io.kernelbind.tests.random.Specimens.Dot;
import io.kernelbind.tests.random.Specimens.Fish;
import io.kernelbind.tests.random.Specimens.Link;
import io.kernelbind.tests.random.Specimens.Penguin;
import io.kernelbind.tests.random.Specimens.Point;
import io.kernelbind.tests.random.Specimens.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Seeded data of every kind, for a kernel to read. Its classes do not depend on the seed. */
public final class World {
  public final boolean[] booleans;
  public final byte[] bytes;
  public final char[] chars;
  public final short[] shorts;
  public final int[] ints;
  public final long[] longs;
  public final float[] floats;
  public final double[] doubles;
  public final Point[] points;
  public final Point[] gaps;
  public final Shape[] shapes;
  public final Animal[] animals;
  public final Integer[] boxes;
  public final int[] written;
  public final boolean a_boolean;
  public final byte a_byte;
  public final char a_char;
  public final short a_short;
  public final int a_int;
  public final long a_long;
  public final float a_float;
  public final double a_double;
  public final Colour colour;
  public final Link chain;

  World(long seed, int length) {
    SplittableRandom random = new SplittableRandom(seed);
    booleans = new boolean[length];
    bytes = new byte[length];
    chars = new char[length];
    shorts = new short[length];
    ints = new int[length];
    longs = new long[length];
    floats = new float[length];
    doubles = new double[length];
    points = new Point[length];
    shapes = new Shape[length];
    animals = new Animal[length];
    boxes = new Integer[length];
    for (int i = 0; i < length; i++) {
      booleans[i] = random.nextBoolean();
      bytes[i] = (byte) Awkward.integer(random);
      chars[i] = (char) Awkward.integer(random);
      shorts[i] = (short) Awkward.integer(random);
      ints[i] = (int) Awkward.integer(random);
      longs[i] = Awkward.integer(random);
      floats[i] = (float) Awkward.real(random);
      doubles[i] = Awkward.real(random);
      points[i] = new Point((int) Awkward.integer(random), Awkward.real(random));
      shapes[i] =
          new Shape[] {new Circle(doubles[i]), new Box(shorts[i], longs[i]), new Dot()}[i % 3];
      animals[i] = new Animal[] {new Bird(i), new Fish(2, doubles[i]), new Penguin(ints[i])}[i % 3];
      boxes[i] = (int) Awkward.integer(random);
    }
    gaps = points.clone();
    gaps[2] = null;
    written = ints.clone();
    a_boolean = booleans[0];
    a_byte = bytes[0];
    a_char = chars[0];
    a_short = shorts[0];
    a_int = ints[0];
    a_long = longs[0];
    a_float = floats[0];
    a_double = doubles[0];
    colour = Colour.valueOf(List.of("RED", "GREEN", "BLUE", "BLACK").get(random.nextInt(4)));
    chain = new Link(ints[1], new Link(ints[2], new Link(ints[3], new Link(4, new Link(5, null)))));
  }

  /** All that a kernel may change. */
  @Override
  public String toString() {
    return Arrays.toString(written);
  }
}
