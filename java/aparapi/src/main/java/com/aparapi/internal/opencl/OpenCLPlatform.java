package com.aparapi.internal.opencl;

import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.util.Warnings;
import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An OpenCL driver. An immutable value that needs no closing; any thread may use it. */
public class OpenCLPlatform {
  private static volatile @Nullable List<OpenCLPlatform> found;

  private final List<OpenCLDevice> devices = new ArrayList<>();
  private final String name;
  private final String vendor;
  private final String version;

  /** A platform with no name and no device, on which to call {@link #getOpenCLPlatforms()}. */
  public OpenCLPlatform() {
    name = "";
    vendor = "";
    version = "";
  }

  private OpenCLPlatform(Device device) {
    name = device.platform();
    vendor = device.platformVendor();
    version = device.platformVersion();
  }

  /** Returns a new list of every platform that has a device. If none has, that is logged once. */
  public List<OpenCLPlatform> getOpenCLPlatforms() {
    List<OpenCLPlatform> known = found;
    return new ArrayList<>(known != null ? known : findFirst());
  }

  private static synchronized List<OpenCLPlatform> findFirst() {
    List<OpenCLPlatform> known = found;
    known = known != null ? known : getUncachedOpenCLPlatforms();
    found = known;
    return known;
  }

  /** The same, with devices that are new, and so have been given only to today's configurator. */
  public static List<OpenCLPlatform> getUncachedOpenCLPlatforms() {
    var platforms = new LinkedHashMap<OpenCLPlatform, OpenCLPlatform>();
    for (Device device : all()) {
      OpenCLPlatform platform = platforms.computeIfAbsent(new OpenCLPlatform(device), it -> it);
      platform.devices.add(OpenCLDevice.of(platform, device));
    }
    return new ArrayList<>(platforms.values());
  }

  private static List<Device> all() {
    String reason;
    try {
      if (!Device.all().isEmpty()) {
        return Device.all();
      }
      reason = String.join(" ", Device.skipped());
    } catch (KernelbindException e) {
      reason = e.getMessage();
    }
    Warnings.once(
        OpenCLPlatform.class,
        "There is no OpenCL device, so kernels run on Java's threads. " + reason);
    return List.of();
  }

  /** Returns a new list of this platform's devices. */
  public List<OpenCLDevice> getOpenCLDevices() {
    return new ArrayList<>(devices);
  }

  /** Returns the driver's name. */
  public String getName() {
    return name;
  }

  /** Returns the driver's maker. */
  public String getVendor() {
    return vendor;
  }

  /** Returns the driver's version, such as {@code OpenCL 3.0 CUDA 13.0}. */
  public String getVersion() {
    return version;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof OpenCLPlatform that
        && name.equals(that.name)
        && vendor.equals(that.vendor)
        && version.equals(that.version);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(name, vendor, version);
  }

  @Override
  public String toString() {
    return name + " (" + version + ")";
  }
}
