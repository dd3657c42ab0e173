package io.kernelbind.tests.random;

import java.util.Arrays;

/** The classes and methods that random programs use. */
public final class Specimens {
  public static final Point ORIGIN = new Point(0, -0.0);

  @SuppressWarnings("MutablePublicArray") // It stands for a static table in users' code.
  public static final Colour[] COLOURS = {Colour.BLUE, Colour.RED, Colour.BLACK, Colour.GREEN};

  public static final World WORLD = new World(0, 5);

  private Specimens() {}

  public enum Colour {
    RED(3),
    GREEN(-5) {
      @Override
      public int mix(int x) {
        return x ^ weight;
      }
    },
    BLUE(1 << 30),
    BLACK(0);

    public final int weight;

    Colour(int weight) {
      this.weight = weight;
    }

    public int mix(int x) {
      return x * weight;
    }

    public Colour next() {
      return this == RED ? GREEN : COLOURS[weight & 3];
    }
  }

  public record Point(int x, double y) {
    public Point plus(Point other) {
      return new Point(x + other.x, y + other.y);
    }
  }

  public record Pair(byte tag, Point point, float weight) {}

  /** Sums up values so that their order matters, and their grouping does not. */
  public record Run(long hash, long scale, Point total) {
    static final Run NONE = new Run(0, 1, new Point(0, 0));

    public static Run of(long value) {
      return new Run(value, 31, new Point(1, (byte) value));
    }

    Run then(Run next) {
      return new Run(hash * next.scale + next.hash, scale * next.scale, total.plus(next.total));
    }
  }

  public sealed interface Shape {
    double area();

    default Shape grown(int by) {
      return by > 0 ? new Circle(area() + by) : this;
    }
  }

  public record Circle(double radius) implements Shape {
    @Override
    public double area() {
      return Math.PI * radius * radius;
    }
  }

  public record Box(short width, long height) implements Shape {
    @Override
    public double area() {
      return (double) (width * height);
    }

    @Override
    public Shape grown(int by) {
      return new Box((short) (width + by), height);
    }
  }

  public record Dot() implements Shape {
    @Override
    public double area() {
      return 0;
    }
  }

  public static class Cell {
    public int count;
    public double total;
    public Point at = ORIGIN;

    public Cell(int count) {
      this.count = count;
    }

    public Cell add(int more) {
      count += more;
      total += count;
      return this;
    }

    public int next(int step) {
      count = count * 5 + step;
      return count;
    }
  }

  public static final class Tally extends Cell {
    private int calls;

    public Tally(int count) {
      super(-count);
    }

    public Cell asCell() {
      return this;
    }

    @Override
    public int next(int step) {
      calls++;
      return super.next(step) + calls;
    }
  }

  public abstract static class Animal {
    public final int legs;

    protected Animal(int legs) {
      this.legs = legs;
    }

    public abstract int speak(int x);

    public final int twice(int x) {
      return speak(speak(x));
    }
  }

  public static class Bird extends Animal {
    public Bird(int legs) {
      super(legs);
    }

    @Override
    public int speak(int x) {
      return x * 3 + legs;
    }
  }

  public static final class Penguin extends Bird {
    public Penguin(int legs) {
      super(legs >> 1);
    }

    @Override
    public int speak(int x) {
      return ~super.speak(x);
    }
  }

  public static final class Fish extends Animal {
    private final double depth;

    public Fish(int legs, double depth) {
      super(legs);
      this.depth = depth;
    }

    @Override
    public int speak(int x) {
      return (int) depth - x;
    }
  }

  public static final class Holder<T> {
    private final T value;

    public Holder(T value) {
      this.value = value;
    }

    public T get() {
      return value;
    }

    @Override
    public String toString() {
      return Arrays.deepToString(new Object[] {value});
    }
  }

  public static final class Link {
    public final int value;
    private final Link next;

    Link(int value, Link next) {
      this.value = value;
      this.next = next;
    }

    public Link skip(int count) {
      Link link = this;
      for (int i = 0; i < count; i++) {
        link = link.next;
      }
      return link;
    }
  }

  public interface Function {
    int apply(int x);
  }

  public interface Mapping<A, B> {
    B apply(A value);
  }

  public static final class Trouble extends RuntimeException {
    public Trouble(String message) {
      super(message);
    }
  }

  public static <T> T same(T value) {
    return value;
  }

  public static int twice(long value) {
    return (int) ((value * 2) >> 1);
  }

  public static int at(int[] array, int index) {
    return array[index];
  }

  public static <A, B> B map(A value, Mapping<A, B> mapping) {
    return mapping.apply(value);
  }

  public static <T extends Comparable<T>> T larger(T a, T b) {
    return a.compareTo(b) < 0 ? b : a;
  }

  public static int repeat(Function function, int times, int start) {
    int value = start;
    for (int i = 0; i < times; i++) {
      value = function.apply(value);
    }
    return value;
  }
}
