package io.kernelbind.tests;

import io.kernelbind.Binding;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.concurrent.CompletableFuture;

/** The kernels of the tests of arguments and order. Each takes memory of any kind. */
@Source(
    """
    kernel void add(global const int* in, global int* out, int n, int amount) {
      int i = get_global_id(0);
      if (i < n) out[i] = in[i] + amount;
    }
    kernel void bump(global int* data, int n, int amount) {
      int i = get_global_id(0);
      if (i < n) data[i] += amount;
    }
    kernel void both(global int* first, global int* second) {
      first[0] += 1;
      second[0] *= 10;
    }
    kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }
    kernel void invert(global uchar* x) { x[get_global_id(0)] ^= 255; }
    kernel void late(global const int* in, global int* out, int amount, int turns) {
      uint noise = turns;
      for (int i = 0; i < turns; i++) {
        noise ^= noise << 13;
        noise ^= noise >> 17;
        noise ^= noise << 5;
      }
      out[noise == 0] = in[noise == 0] + amount;
    }
    """)
interface Sums extends Binding {
  Range ONE = Range.of(1);

  /** Some milliseconds, so that whatever fails to wait for a kernel overtakes it. */
  int TURNS = 3_000_000;

  void add(Range range, Object in, Object out, int n, int amount);

  void bump(Range range, Object data, int n, int amount);

  void both(Range range, Object first, Object second);

  void twice(Range range, Object x);

  void invert(Range range, Object x);

  void late(Range range, Object in, Object out, int amount, int turns);

  @Name("late")
  CompletableFuture<Void> lateAsync(Range range, Object in, Object out, int amount, int turns);

  default void add(Object in, Object out, int n, int amount) {
    add(Everyday.over(n), in, out, n, amount);
  }

  default void bump(Object data, int n, int amount) {
    bump(Everyday.over(n), data, n, amount);
  }

  /** After a while, sets the first element of {@code out} to that of {@code in} plus an amount. */
  default void late(Object in, Object out, int amount) {
    late(ONE, in, out, amount, TURNS);
  }

  default CompletableFuture<Void> lateAsync(Object in, Object out, int amount) {
    return lateAsync(ONE, in, out, amount, TURNS);
  }
}
