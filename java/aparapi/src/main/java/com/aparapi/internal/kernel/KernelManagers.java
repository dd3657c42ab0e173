package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import java.util.List;

/** Managers that keep kernels off OpenCL. Give one to {@link KernelManager#setKernelManager}. */
@SuppressWarnings("PrivateConstructorForUtilityClass") // Aparapi's has a public one.
public class KernelManagers {
  /** Prefers only Java's threads. */
  public static final KernelManager JTP_ONLY = only(Device.TYPE.JTP);

  /** Prefers only the calling thread. */
  public static final KernelManager SEQUENTIAL_ONLY = only(Device.TYPE.SEQ);

  public KernelManagers() {}

  private static KernelManager only(Device.TYPE type) {
    return new KernelManager() {
      @Override
      protected List<Device.TYPE> getPreferredDeviceTypes() {
        return List.of(type);
      }
    };
  }
}
