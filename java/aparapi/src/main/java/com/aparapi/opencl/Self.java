package com.aparapi.opencl;

/** The cast that lets a method of {@link OpenCL} chain. */
final class Self {
  private Self() {}

  @SuppressWarnings("unchecked") // By convention T is the interface that the object implements.
  static <T> T of(OpenCL<T> object) {
    return (T) object;
  }
}
