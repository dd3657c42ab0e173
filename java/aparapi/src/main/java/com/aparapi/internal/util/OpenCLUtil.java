package com.aparapi.internal.util;

import com.aparapi.internal.opencl.OpenCLPlatform;
import java.util.List;

/** Another way to the platforms. */
public final class OpenCLUtil {
  private OpenCLUtil() {}

  /** Returns {@link OpenCLPlatform#getOpenCLPlatforms}. */
  public static List<OpenCLPlatform> getOpenCLPlatforms() {
    return new OpenCLPlatform().getOpenCLPlatforms();
  }
}
