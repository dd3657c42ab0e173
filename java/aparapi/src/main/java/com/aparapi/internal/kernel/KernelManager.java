package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import org.jspecify.annotations.Nullable;

/** Finds the default device. It holds nothing, and any thread may use it. */
public class KernelManager {
  private static final KernelManager INSTANCE = new KernelManager();

  private KernelManager() {}

  /** Returns the one manager. */
  public static KernelManager instance() {
    return INSTANCE;
  }

  /** Returns {@link Device#best()}. */
  public @Nullable Device bestDevice() {
    return Device.best();
  }

  /** Returns the preferences that every binding shares. */
  public KernelPreferences getDefaultPreferences() {
    return KernelPreferences.DEFAULT;
  }
}
