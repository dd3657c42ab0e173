package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/** The devices that a class of kernels tries, in order. Any thread may use it. */
public class KernelPreferences {
  private final KernelManager manager;
  private final @Nullable Class<? extends Kernel> kernelClass;
  private final Set<Device> failed = new CopyOnWriteArraySet<>();

  /** Null while those of a class follow the default. */
  volatile @Nullable List<Device> devices;

  /** Those of a class, or with null the default. */
  public KernelPreferences(KernelManager manager, @Nullable Class<? extends Kernel> kernelClass) {
    this.manager = manager;
    this.kernelClass = kernelClass;
  }

  public @Nullable Class<? extends Kernel> getKernelClass() {
    return kernelClass;
  }

  private List<Device> all() {
    List<Device> own = devices;
    return own != null
        ? own
        : kernelClass == null ? List.of() : manager.getDefaultPreferences().all();
  }

  /** Returns a new list of those that have not failed, and that the kernel, if any, allows. */
  public List<Device> getPreferredDevices(@Nullable Kernel kernel) {
    var found = new ArrayList<>(all());
    found.removeIf(it -> failed.contains(it) || (kernel != null && !kernel.isAllowDevice(it)));
    return found;
  }

  /** Returns the first of those that can run the kernel, or null. */
  public @Nullable Device getPreferredDevice(@Nullable Kernel kernel) {
    for (Device device : all()) {
      if (canRun(kernel, device) && (kernel == null || kernel.isAllowDevice(device))) {
        return device;
      }
    }
    return null;
  }

  public boolean isDeviceAmongPreferredDevices(Device device) {
    return all().contains(device) && !failed.contains(device);
  }

  /** Returns false for a device that has failed, and for an algorithm that the kernel lacks. */
  public boolean canRun(@Nullable Kernel kernel, Device device) {
    return device.equals(JavaDevice.ALTERNATIVE_ALGORITHM)
        ? kernel != null && kernel.hasFallbackAlgorithm()
        : !failed.contains(device);
  }

  /** Notes that the class cannot be built for a device, which is then passed over. */
  public void markFailed(Device device) {
    failed.add(device);
  }

  /** Returns a new list of those for which it could not be built. */
  public List<Device> getFailedDevices() {
    return new ArrayList<>(failed);
  }
}
