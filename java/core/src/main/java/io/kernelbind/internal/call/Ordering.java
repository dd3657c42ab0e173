package io.kernelbind.internal.call;

import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one command behind the earlier ones that use its memory, where either of the two writes.
 * What both use as device memory, the device can order, and nobody waits. For anything else the
 * earlier job hands the memory over first.
 */
final class Ordering {
  private static final long[] NO_JOBS = {};

  private final @Nullable Footprint batch;
  private long[] jobs = NO_JOBS;
  private boolean waited;

  /** {@code batch} is that of the batch to which the command belongs, if it does. */
  Ordering(@Nullable Footprint batch) {
    this.batch = batch;
  }

  /** Makes a region ready. Returns what stands in its way in the command's own batch. */
  @SuppressWarnings("ReferenceEquality")
  List<Region> use(Region region, boolean written) {
    List<Region> inTheWay = List.of();
    Footprint.Use previous = null;
    for (Footprint.Use use : Footprint.conflicts(region, written)) {
      Footprint.Owner owner = use.footprint().owner;
      // An array of rows has a use for each row.
      if (previous != null
          && previous.footprint() == use.footprint()
          && previous.whole() == use.whole()
          && !region.isOnDevice()) {
        continue;
      }
      previous = use;
      if (region.isOnDevice() && use.region().isOnDevice() && owner.job() != 0) {
        if (use.footprint() != batch && LongStream.of(jobs).noneMatch(job -> job == owner.job())) {
          jobs = Arrays.copyOf(jobs, jobs.length + 1);
          jobs[jobs.length - 1] = owner.job();
        }
      } else if (use.footprint() != batch) {
        owner.handOver(use.whole());
        waited = true;
      } else if (use.region().isOpen() && use.region().overlaps(region)) {
        // The addresses of an arena that has been closed may be other memory's by now.
        inTheWay = inTheWay.isEmpty() ? new ArrayList<>(1) : inTheWay;
        inTheWay.add(use.whole());
      }
    }
    return inTheWay;
  }

  /** For memory that is read or written at once, and so cannot wait for the end of a batch. */
  void useNow(Region region, boolean written, String where) {
    if (!use(region, written).isEmpty()) {
      throw new IllegalStateException(
          where
              + ": the Java memory belongs to this batch until it ends; use other memory, or end"
              + " the batch first");
    }
  }

  /** For an array whose elements are copied into the command. */
  void copyNow(Region array) {
    useNow(array, false, "an array is passed by value");
  }

  boolean hasWaited() {
    return waited;
  }

  /** What the command may wait for: a job that it follows, or else its own work. */
  Object causeOfWaiting(Object own) {
    return jobs.length > 0 ? jobs[0] : own;
  }

  /** The jobs that the device must let go first. */
  long[] jobs() {
    return jobs;
  }
}
