package io.kernelbind.signal;

import io.kernelbind.DeviceArray;

/** Picks the overload for an array whose type a test has left open. */
final class Calls {
  private Calls() {}

  static void forward(Fft fft, Object z, int... sizes) {
    if (z instanceof float[] floats) {
      fft.forward(floats, sizes);
    } else if (z instanceof double[] doubles) {
      fft.forward(doubles, sizes);
    } else {
      fft.forward((DeviceArray<?>) z, sizes);
    }
  }

  static void inverse(Fft fft, Object z, int... sizes) {
    if (z instanceof float[] floats) {
      fft.inverse(floats, sizes);
    } else if (z instanceof double[] doubles) {
      fft.inverse(doubles, sizes);
    } else {
      fft.inverse((DeviceArray<?>) z, sizes);
    }
  }

  static Object forwardReal(Fft fft, Object x, int... sizes) {
    return x instanceof float[] floats
        ? fft.forwardReal(floats, sizes)
        : fft.forwardReal((double[]) x, sizes);
  }

  static Object inverseReal(Fft fft, Object spectrum, int... sizes) {
    return spectrum instanceof float[] floats
        ? fft.inverseReal(floats, sizes)
        : fft.inverseReal((double[]) spectrum, sizes);
  }

  static Object convolve(Convolution on, Object x, Weights weights, Edge edge, int... sizes) {
    return x instanceof float[] floats
        ? on.convolve(floats, weights, edge, sizes)
        : on.convolve((double[]) x, weights, edge, sizes);
  }

  static Object correlate(Convolution on, Object x, Weights weights, Edge edge, int... sizes) {
    return x instanceof float[] floats
        ? on.correlate(floats, weights, edge, sizes)
        : on.correlate((double[]) x, weights, edge, sizes);
  }
}
