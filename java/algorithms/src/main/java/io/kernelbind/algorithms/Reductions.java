package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import java.util.List;
import java.util.function.Function;

/** Sums and extremes, which are the core's own reductions. */
final class Reductions {
  /**
   * Each method has a twin for Java arrays. With {@code flip} all ones, the least is the greatest.
   */
  @Source(resource = "key.h")
  interface Typed<A> extends Binding {
    // The core knows that "min(a, b)" commutes, and then loads in the fastest order.
    String LESSER = "min(a, b)";
    String SIGNED_KEY = "(T x, flip) -> (S)(keyOf(x) ^ (U)flip ^ ~(~(U)0 >> 1))";
    String INDEX = "(T x, key) -> keyOf(x) == (U)key ? index : LONG_MAX";

    @Reduce(value = SIGNED_KEY, by = LESSER)
    long least(DeviceArray<A> x, long flip);

    @Reduce(value = SIGNED_KEY, by = LESSER)
    long leastInJava(A x, long flip);

    @Reduce(value = INDEX, by = LESSER)
    long indexOf(DeviceArray<A> x, long key);

    @Reduce(value = INDEX, by = LESSER)
    long indexInJava(A x, long key);
  }

  interface Integers<A> extends Typed<A> {
    @Reduce("(T x) -> x")
    long sum(DeviceArray<A> x);

    @Reduce("(T x) -> x")
    long sumInJava(A x);
  }

  interface Ints extends Integers<int[]> {}

  interface Longs extends Integers<long[]> {}

  interface Shorts extends Integers<short[]> {}

  interface Chars extends Integers<char[]> {}

  interface Bytes extends Integers<byte[]> {}

  interface Floats extends Typed<float[]> {
    @Reduce("x -> x")
    float sum(DeviceArray<float[]> x);

    @Reduce("x -> x")
    float sumInJava(float[] x);
  }

  interface Doubles extends Typed<double[]> {
    @Reduce("x -> x")
    double sum(DeviceArray<double[]> x);

    @Reduce("x -> x")
    double sumInJava(double[] x);
  }

  private final Programs programs;

  Reductions(Programs programs) {
    this.programs = programs;
  }

  Number sum(Operand x) {
    return switch (x.element()) {
      case FLOAT ->
          programs.with(
              Floats.class, x, List.of(), floats -> either(x, floats::sum, floats::sumInJava));
      case DOUBLE ->
          programs.with(
              Doubles.class, x, List.of(), doubles -> either(x, doubles::sum, doubles::sumInJava));
      default -> with(x, typed -> sum((Integers<?>) typed, x));
    };
  }

  Number extreme(Operand x, boolean greatest) {
    return x.element().fromKey(with(x.requireElements(), typed -> extremeKey(typed, x, greatest)));
  }

  long indexOfExtreme(Operand x, boolean greatest) {
    return with(x.requireElements(), typed -> indexOf(typed, x, extremeKey(typed, x, greatest)));
  }

  private <R> R with(Operand x, Function<Typed<?>, R> work) {
    Class<? extends Typed<?>> type =
        switch (x.element()) {
          case FLOAT -> Floats.class;
          case DOUBLE -> Doubles.class;
          case LONG, ULONG -> Longs.class;
          case INT, UINT -> Ints.class;
          case SHORT, USHORT -> Shorts.class;
          case CHAR -> Chars.class;
          case BYTE, UBYTE -> Bytes.class;
        };
    return programs.with(type, x, List.of(), work::apply);
  }

  private static <A> Number sum(Integers<A> integers, Operand x) {
    return either(x, integers::sum, integers::sumInJava);
  }

  private static <A> long extremeKey(Typed<A> typed, Operand x, boolean greatest) {
    long flip = greatest ? -1 : 0;
    long least =
        Reductions.<A, Long>either(
            x, on -> typed.least(on, flip), in -> typed.leastInJava(in, flip));
    return least ^ flip ^ (1L << (8 * x.element().key().bytes - 1));
  }

  private static <A> long indexOf(Typed<A> typed, Operand x, long key) {
    return Reductions.<A, Long>either(
        x, on -> typed.indexOf(on, key), in -> typed.indexInJava(in, key));
  }

  @SuppressWarnings("unchecked") // The interface was chosen by the operand's elements.
  private static <A, R> R either(
      Operand x, Function<DeviceArray<A>, R> onDevice, Function<A, R> inJava) {
    return x.array() instanceof DeviceArray<?> on
        ? onDevice.apply((DeviceArray<A>) on)
        : inJava.apply((A) x.array());
  }
}
