package io.kernelbind.aparapi;

import com.aparapi.Range;
import com.aparapi.opencl.OpenCL;

/** One program for most tests, since each build takes a while. */
@OpenCL.Source(
    """
    kernel void twice(global const float *x, global float *y) {
      y[get_global_id(0)] = 2 * x[get_global_id(0)];
    }
    kernel void fill(global int *out, int value) { out[get_global_id(0)] = value; }
    kernel void shape(global int *sizes) {
      if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
      for (int d = 0; d < 3; d++) sizes[d] = get_local_size(d);
    }
    kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fours(global int *sizes) {
      sizes[get_global_id(0)] = get_local_size(0);
    }
    kernel void count(global volatile int *counters, int rounds) {
      for (int i = 0; i < rounds; i++) counters[get_global_id(0)]++;
    }
    kernel void vectors(global float4 *v) { v[get_global_id(0)] = 2 * v[get_global_id(0)].wzyx; }
    """)
interface Basics extends OpenCL<Basics> {
  Basics twice(Range range, @GlobalReadOnly("x") float[] x, @GlobalWriteOnly("y") float[] y);

  Basics fill(Range range, @GlobalWriteOnly("out") int[] out, @Arg("value") int value);

  void shape(Range range, @GlobalReadWrite("sizes") int[] sizes);

  void fours(Range range, @GlobalReadWrite("sizes") int[] sizes);

  void count(Range range, @GlobalReadWrite("counters") int[] counters, @Arg("rounds") int rounds);

  void vectors(Range range, @GlobalReadWrite("v") float[] v);

  default int[] filled(int length, int value) {
    int[] out = new int[length];
    fill(Range.create(length, 1), out, value);
    return out;
  }
}
