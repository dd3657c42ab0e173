package io.kernelbind.tests;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** The kernels of the lifetime tests. They share one program, so the driver compiles it once. */
@Source(
    """
    kernel void add(global const int* in, global int* out, int n, int amount) {
      int i = get_global_id(0);
      if (i < n) out[i] = in[i] + amount;
    }
    kernel void fill(global int* data, int value) { data[get_global_id(0)] = value; }
    kernel void square(global int* data) { data[0] *= data[0]; }
    kernel void divide(global int* data) { data[0] /= data[1]; data[2] = 1; }
    kernel void spin(global long* data) {
      volatile long sum = 0;
      for (long i = 0; i < data[0]; i++) sum += 1;
      data[1] = sum;
    }
    """)
interface Everyday extends Binding {
  Range ONE = Range.of(1);

  void add(Range range, int[] in, @Out int[] out, int n, int amount);

  @Name("add")
  CompletableFuture<Void> addAsync(Range range, int[] in, @Out int[] out, int n, int amount);

  void fill(Range range, int[] data, int value);

  void square(Range range, int[] data);

  void square(Range range, DeviceArray<int[]> data);

  void divide(Range range, int[] data);

  /** Counts up to {@code data[0]}, into {@code data[1]}. */
  void spin(Range range, long[] data);

  static Everyday bind() {
    return Device.best().bind(Everyday.class);
  }

  /** One local size for all lengths, since PoCL compiles again for each. */
  static Range over(int length) {
    return Range.of(length).local(64).roundedUp();
  }

  default int squareOf(int value) {
    int[] data = {value};
    square(ONE, data);
    return data[0];
  }

  /** Makes one call on fresh arrays, and checks every element of both. */
  default void addAndCheck(int length, int amount) {
    int[] in = new int[length];
    int[] out = new int[length];
    Arrays.setAll(in, i -> i ^ amount);
    add(over(length), in, out, length, amount);
    for (int i = 0; i < length; i++) {
      if (in[i] != (i ^ amount) || out[i] != in[i] + amount) {
        throw new AssertionError(
            "element %d of %d: %d + %d gave %d, and the input is now %d"
                .formatted(i, length, i ^ amount, amount, out[i], in[i]));
      }
    }
  }
}
