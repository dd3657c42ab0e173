package com.aparapi.internal.opencl;

import static java.util.stream.Collectors.toCollection;

import com.aparapi.device.OpenCLDevice;
import io.kernelbind.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An OpenCL driver. An immutable value that needs no closing; any thread may use it. */
public class OpenCLPlatform {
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

  /** Returns a new list of every platform that has a device. */
  public List<OpenCLPlatform> getOpenCLPlatforms() {
    return Device.all().stream()
        .map(OpenCLPlatform::new)
        .distinct()
        .collect(toCollection(ArrayList::new));
  }

  /** Returns a new list of this platform's devices. */
  public List<OpenCLDevice> getOpenCLDevices() {
    return Device.all().stream()
        .filter(device -> equals(new OpenCLPlatform(device)))
        .map(OpenCLDevice::of)
        .collect(toCollection(ArrayList::new));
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
