package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The times of one class of kernels on one device. Those of one execution or stage are in
 * milliseconds, and the sums of all stages in nanoseconds. Any thread may use it.
 */
@SuppressWarnings("EnumOrdinal") // Stages are numbered so.
public class KernelDeviceProfile {
  private static final int STAGES = ProfilingEvent.values().length;
  private static final String START_OF_ROW = "%-28s %8s";

  final Device device;
  private final KernelProfile parent;
  private final Class<? extends Kernel> kernelClass;
  private final Map<Thread, Share> shares = new WeakHashMap<>();
  private final long[] sums = new long[STAGES];
  private volatile @Nullable Share last;
  private long count;

  /** What one thread has done. */
  private static final class Share {
    final long[] times = new long[STAGES];
    final long[] sums = new long[STAGES];
    final ProfileReport report;
    final WeakReference<ProfileReport> reference;

    Share(ProfileReport report) {
      this.report = report;
      this.reference = new WeakReference<>(report);
    }
  }

  public KernelDeviceProfile(
      KernelProfile parent, Class<? extends Kernel> kernelClass, Device device) {
    this.parent = parent;
    this.kernelClass = kernelClass;
    this.device = device;
  }

  @SuppressWarnings("deprecation") // threadId() is newer than JDK 17.
  private synchronized Share own() {
    return shares.computeIfAbsent(
        Thread.currentThread(),
        it -> new Share(new ProfileReport(it.getId(), kernelClass, device)));
  }

  /** Notes that this thread has ended a stage. The last stage makes a report. */
  public void onEvent(ProfilingEvent event) {
    Share share = own();
    Arrays.fill(share.times, event.ordinal(), STAGES, System.nanoTime());
    if (event == ProfilingEvent.EXECUTED) {
      publish(share);
    }
  }

  /** Reports a whole execution of this thread's, by when it began, had its code, and ended. */
  public void report(long start, long built, long end) {
    Share share = own();
    Arrays.fill(share.times, start);
    Arrays.fill(share.times, ProfilingEvent.OPENCL_COMPILED.ordinal(), STAGES, built);
    share.times[STAGES - 1] = end;
    publish(share);
  }

  private void publish(Share share) {
    synchronized (this) {
      for (int stage = 1; stage < STAGES; stage++) {
        long took = share.times[stage] - share.times[stage - 1];
        share.sums[stage] += took;
        sums[stage] += took;
      }
      share.report.setProfileReport(++count, share.times);
      last = share;
    }
    parent.last = this;
    IProfileReportObserver observer = parent.getReportObserver();
    if (observer != null) {
      observer.receiveReport(kernelClass, device, share.reference);
    }
  }

  public boolean hasReports() {
    return last != null;
  }

  /** Returns null if this thread has made none. */
  public @Nullable WeakReference<ProfileReport> getReportCurrentThread() {
    Share share = own();
    return share.report.getReportId() == 0 ? null : share.reference;
  }

  /** Returns null if no thread has made one. */
  public @Nullable WeakReference<ProfileReport> getReportLastThread() {
    Share share = last;
    return share == null ? null : share.reference;
  }

  public double getElapsedTimeCurrentThread(int stage) {
    return own().report.getElapsedTime(stage);
  }

  public double getElapsedTimeCurrentThread(int from, int to) {
    return own().report.getElapsedTime(from, to);
  }

  public double getElapsedTimeLastThread(int stage) {
    return getElapsedTimeLastThread(Math.max(0, stage - 1), stage);
  }

  public double getElapsedTimeLastThread(int from, int to) {
    Share share = last;
    return share == null ? Double.NaN : share.report.getElapsedTime(from, to);
  }

  /** The name is spelt as Aparapi spells it. */
  public double getCumulativeElapsedTimeCurrrentThread(ProfilingEvent stage) {
    return own().sums[stage.ordinal()] / KernelProfile.MILLION;
  }

  public double getCumulativeElapsedTimeAllCurrentThread() {
    return (double) LongStream.of(own().sums).sum();
  }

  public synchronized double getCumulativeElapsedTimeGlobal(ProfilingEvent stage) {
    return sums[stage.ordinal()] / KernelProfile.MILLION;
  }

  public synchronized double getCumulativeElapsedTimeAllGlobal() {
    return (double) LongStream.of(sums).sum();
  }

  /** Returns the line above the rows of a table. */
  public static String getTableHeader() {
    var header = new StringBuilder(START_OF_ROW.formatted("Device", "Count"));
    for (int stage = 1; stage < STAGES; stage++) {
      header.append("%18s".formatted(ProfilingEvent.values()[stage]));
    }
    return header + "%18s".formatted("Total");
  }

  public synchronized String getLastAsTableRow() {
    return row(this::getElapsedTimeLastThread);
  }

  public synchronized String getCumulativeAsTableRow() {
    return row(stage -> sums[stage] / KernelProfile.MILLION);
  }

  public synchronized String getAverageAsTableRow() {
    return row(stage -> sums[stage] / KernelProfile.MILLION / count);
  }

  private String row(IntToDoubleFunction time) {
    var row = new StringBuilder(START_OF_ROW.formatted(device.getShortDescription(), count));
    double total = 0;
    for (int stage = 1; stage < STAGES; stage++) {
      total += time.applyAsDouble(stage);
      row.append(String.format(Locale.ROOT, "%18.3f", time.applyAsDouble(stage)));
    }
    return row + String.format(Locale.ROOT, "%18.3f", total);
  }

  @Override
  public String toString() {
    return getTableHeader() + "\n" + getLastAsTableRow();
  }
}
