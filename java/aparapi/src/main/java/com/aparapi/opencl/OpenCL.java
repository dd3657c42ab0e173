package com.aparapi.opencl;

import com.aparapi.ProfileInfo;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;

/**
 * What an interface of kernels extends. Each of its abstract methods is a kernel, which takes a
 * {@link com.aparapi.Range} and then the kernel's arguments by position. It moves its arrays, waits
 * for the kernel, and returns the binding or nothing.
 *
 * <p>Any thread may call a binding, at the same time as others. It lives until {@link #dispose()};
 * one that is dropped before that is reclaimed, and reported.
 *
 * @param <T> the extending interface
 */
public interface OpenCL<T> {
  String CL_KHR_FP64 = "cl_khr_fp64";
  String CL_KHR_SELECT_FPROUNDING_MODE = "cl_khr_select_fprounding_mode";
  String CL_KHR_GLOBAL_INT32_BASE_ATOMICS = "cl_khr_global_int32_base_atomics";
  String CL_KHR_GLOBAL_INT32_EXTENDED_ATOMICS = "cl_khr_global_int32_extended_atomics";
  String CL_KHR_LOCAL_INT32_BASE_ATOMICS = "cl_khr_local_int32_base_atomics";
  String CL_KHR_LOCAL_INT32_EXTENDED_ATOMICS = "cl_khr_local_int32_extended_atomics";
  String CL_KHR_INT64_BASE_ATOMICS = "cl_khr_int64_base_atomics";
  String CL_KHR_INT64_EXTENDED_ATOMICS = "cl_khr_int64_extended_atomics";
  String CL_KHR_3D_IMAGE_WRITES = "cl_khr_3d_image_writes";
  String CL_KHR_BYTE_ADDRESSABLE_SUPPORT = "cl_khr_byte_addressable_store";
  String CL_KHR_FP16 = "cl_khr_fp16";
  String CL_KHR_GL_SHARING = "cl_khr_gl_sharing";

  /** The kernels, as text. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface Source {
    /** OpenCL C. */
    String value();
  }

  /** The kernels, as a resource. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface Resource {
    /** A name from the root of the class path. */
    String value();
  }

  /** One kernel, whose signature is generated from the method's. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  @interface Kernel {
    /** The body, with its braces. */
    String value();
  }

  /** A value. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface Arg {
    /** The name in a generated signature. */
    String value();
  }

  /** An array that goes to the device and does not come back. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface GlobalReadOnly {
    /** The name in a generated signature. */
    String value();
  }

  /** An array that comes back. Elements left alone keep their values on a CPU, else become 0. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface GlobalWriteOnly {
    /** The name in a generated signature. */
    String value();
  }

  /** An array that goes to the device and comes back. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface GlobalReadWrite {
    /** The name in a generated signature. */
    String value();
  }

  /** Local memory, of the size of the array. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface Local {
    /** The name in a generated signature. */
    String value();
  }

  /** An array in constant memory. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface Constant {
    /** The name in a generated signature. */
    String value();
  }

  /** Ignored. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface Put {}

  /** Ignored. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.PARAMETER)
  @interface Get {}

  /** Does nothing: each call moves its own arrays. */
  T put(float[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(int[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(short[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(byte[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(char[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(boolean[] array);

  /** Does nothing: each call moves its own arrays. */
  T put(double[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(float[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(int[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(short[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(byte[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(char[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(boolean[] array);

  /** Does nothing: each call moves its own arrays. */
  T get(double[] array);

  /** Does nothing. */
  T begin();

  /** Does nothing. In particular, it releases nothing. */
  T end();

  /**
   * Waits for the calls in flight, then releases everything. It may be repeated; any other use
   * afterwards is an {@link IllegalStateException}.
   */
  T dispose();

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(float[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(int[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(short[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(byte[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(char[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(boolean[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(double[] array) {
    return Self.of(this);
  }

  /** Frees what is held for this array alone. It may be used again. */
  default T dispose(long[] array) {
    return Self.of(this);
  }

  /** Returns the transfers and the launch of this thread's last call; nothing before its first. */
  List<ProfileInfo> getProfileInfo();
}
