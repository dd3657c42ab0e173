package com.aparapi.internal.opencl;

/** Tells whether OpenCL can be used. */
public final class OpenCLLoader {
  private OpenCLLoader() {}

  /** Returns whether there is an OpenCL device. */
  public static boolean isOpenCLAvailable() {
    return !new OpenCLPlatform().getOpenCLPlatforms().isEmpty();
  }
}
