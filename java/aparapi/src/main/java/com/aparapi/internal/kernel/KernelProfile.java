package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.device.Device;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The times of one class of kernels, on each device. Any thread may use it. */
public class KernelProfile {
  /** The nanoseconds in a millisecond. */
  public static final double MILLION = 1e6;

  private final Class<? extends Kernel> kernelClass;
  private final Map<Device, KernelDeviceProfile> profiles = new LinkedHashMap<>();
  private volatile @Nullable IProfileReportObserver observer;

  /** That of the latest report. */
  volatile @Nullable KernelDeviceProfile last;

  public KernelProfile(Class<? extends Kernel> kernelClass) {
    this.kernelClass = kernelClass;
  }

  /** Returns the profile for a device, which is made if there is none. */
  public synchronized KernelDeviceProfile on(Device device) {
    return profiles.computeIfAbsent(device, it -> new KernelDeviceProfile(this, kernelClass, it));
  }

  /** Returns the milliseconds of the latest execution, or NaN. */
  public double getLastExecutionTime() {
    return lastTimeUntil(ProfilingEvent.EXECUTED);
  }

  /** Returns how many of those went into translating and building, or NaN. */
  public double getLastConversionTime() {
    return lastTimeUntil(ProfilingEvent.PREPARE_EXECUTE);
  }

  @SuppressWarnings("EnumOrdinal") // Stages are numbered so.
  private double lastTimeUntil(ProfilingEvent end) {
    KernelDeviceProfile known = last;
    return known == null ? Double.NaN : known.getElapsedTimeLastThread(0, end.ordinal());
  }

  /** Returns the milliseconds of all executions on the latest device, or NaN. */
  public double getAccumulatedTotalTime() {
    KernelDeviceProfile known = last;
    return known == null ? Double.NaN : known.getCumulativeElapsedTimeAllGlobal() / MILLION;
  }

  public @Nullable KernelDeviceProfile getLastDeviceProfile() {
    return last;
  }

  /** Returns those that it has run on. */
  public Collection<Device> getDevices() {
    return getDeviceProfiles().stream().map(it -> it.device).toList();
  }

  public Collection<KernelDeviceProfile> getDeviceProfiles() {
    List<KernelDeviceProfile> all;
    synchronized (this) {
      all = List.copyOf(profiles.values());
    }
    return all.stream().filter(KernelDeviceProfile::hasReports).toList();
  }

  /** Returns null for a device that it has not been on. */
  public synchronized @Nullable KernelDeviceProfile getDeviceProfile(Device device) {
    return profiles.get(device);
  }

  public void setReportObserver(@Nullable IProfileReportObserver observer) {
    this.observer = observer;
  }

  public @Nullable IProfileReportObserver getReportObserver() {
    return observer;
  }
}
