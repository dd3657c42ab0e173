package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.ProfilingEvent;
import java.util.List;

/**
 * The times of one thread's latest execution of a class of kernels on a device, in milliseconds.
 * The thread's next execution overwrites it, so {@linkplain #clone clone} one to keep it.
 */
public final class ProfileReport {
  private static final List<String> STAGES = List.of(ProfilingEvent.getStagesNames());

  private final long threadId;
  private final Class<? extends Kernel> kernelClass;
  private final Device device;
  private final long[] times = new long[STAGES.size()];
  private long id;

  /** A report of no time. */
  public ProfileReport(long threadId, Class<? extends Kernel> kernelClass, Device device) {
    this.threadId = threadId;
    this.kernelClass = kernelClass;
    this.device = device;
  }

  /** Sets its number, and the nanosecond at which each stage ended. */
  public synchronized void setProfileReport(long id, long[] times) {
    this.id = id;
    System.arraycopy(times, 0, this.times, 0, this.times.length);
  }

  /** Returns its number among those of its class and device, from one. */
  public synchronized long getReportId() {
    return id;
  }

  public long getThreadId() {
    return threadId;
  }

  public Class<? extends Kernel> getKernelClass() {
    return kernelClass;
  }

  public Device getDevice() {
    return device;
  }

  /** Returns the names of the {@link ProfilingEvent}s. */
  public List<String> getStageNames() {
    return STAGES;
  }

  public int getNumberOfStages() {
    return STAGES.size();
  }

  public String getStageName(int stage) {
    return STAGES.get(stage);
  }

  /** Returns how long a stage took. */
  public double getElapsedTime(int stage) {
    return getElapsedTime(Math.max(0, stage - 1), stage);
  }

  /** Returns the time from the end of one stage to that of another. */
  public synchronized double getElapsedTime(int from, int to) {
    return (times[to] - times[from]) / KernelProfile.MILLION;
  }

  /** Returns the time of all the stages. */
  public double getExecutionTime() {
    return getElapsedTime(0, STAGES.size() - 1);
  }

  /** Returns the time of all but the last. */
  public double getConversionTime() {
    return getElapsedTime(0, STAGES.size() - 2);
  }

  @Override
  public synchronized ProfileReport clone() {
    var copy = new ProfileReport(threadId, kernelClass, device);
    copy.setProfileReport(id, times);
    return copy;
  }
}
