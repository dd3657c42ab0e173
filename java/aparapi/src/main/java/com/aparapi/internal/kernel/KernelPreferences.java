package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import org.jspecify.annotations.Nullable;

/** Another way to the default device. It holds nothing, and any thread may use it. */
public class KernelPreferences {
  static final KernelPreferences DEFAULT = new KernelPreferences();

  private KernelPreferences() {}

  /** Returns {@link Device#best()}. Pass null. */
  public @Nullable Device getPreferredDevice(@Nullable Kernel kernel) {
    return Device.best();
  }
}
