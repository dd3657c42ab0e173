package io.kernelbind.samples.sgemm;

import com.sun.jna.Library;
import com.sun.jna.Native;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Handles;
import io.kernelbind.KernelbindException;

/** The matrix product of CLBlast, another OpenCL library, on Kernelbind's device arrays. */
final class ClBlast {
  /** Its C functions, where a handle or a {@code size_t} is a {@code long}. */
  interface Functions extends Library {
    int CLBlastSgemm(
        int layout,
        int transposeA,
        int transposeB,
        long m,
        long n,
        long k,
        float alpha,
        long a,
        long aAt,
        long aWidth,
        long b,
        long bAt,
        long bWidth,
        float beta,
        long c,
        long cAt,
        long cWidth,
        long[] queue,
        long event);

    int CLBlastClearCache();
  }

  private static final int ROW_MAJOR = 101;
  private static final int AS_IT_IS = 111;

  private final Functions functions;
  private final Device device;

  ClBlast(Device device) {
    this.device = device;
    try {
      functions = Native.load("clblast", Functions.class);
    } catch (UnsatisfiedLinkError e) {
      throw new KernelbindException("CLBlast is not installed; Debian has it as libclblast1", e);
    }
    // It keeps programs for each context, which would keep the context alive.
    device.beforeRelease(functions::CLBlastClearCache);
  }

  /** Sets c, of m x n, to the product of a, of m x k, and b, of k x n. */
  void multiply(
      int m, int k, int n, DeviceArray<float[]> a, DeviceArray<float[]> b, DeviceArray<float[]> c) {
    try (Handles cl = device.borrow(a, b, c)) {
      int status =
          functions.CLBlastSgemm(
              ROW_MAJOR,
              AS_IT_IS,
              AS_IT_IS,
              m,
              n,
              k,
              1,
              cl.memory(a),
              cl.offset(a) / Float.BYTES,
              k,
              cl.memory(b),
              cl.offset(b) / Float.BYTES,
              n,
              0,
              cl.memory(c),
              cl.offset(c) / Float.BYTES,
              n,
              new long[] {cl.queue()},
              0);
      if (status != 0) {
        throw new KernelbindException("CLBlast's SGEMM failed with status " + status);
      }
    }
  }
}
