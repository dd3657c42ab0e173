package io.kernelbind.internal.call;

import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts one command behind the earlier ones that use its memory, where either of the two writes.
 * What both use as device memory, the device may order, and then nobody waits. For anything else
 * the earlier job hands the memory over first.
 */
final class Ordering {
  private static final Ordering FREE = new Ordering();

  private static final String OVERLAPS_BATCH =
      "it overlaps other memory that belongs to this batch, and one of them is written; pass the"
          + " same range in the same way each time, or end the batch first";

  /** The jobs that the device must let go first. */
  final Set<Footprint.Owner> earlier = new LinkedHashSet<>(0);

  private boolean waited;

  private Ordering() {}

  /** Takes a command's turn on its memory. */
  static Ordering of(Command command, Job job, @Nullable Meter meter) {
    if (Footprint.noneExists()
        || (job instanceof Batch batch && batch.footprint.isAlone() && isResident(command))) {
      return FREE;
    }
    Ordering ordering;
    do {
      ordering = inOnePass(command, job, meter);
      // What was free before a wait may have been lent during it.
    } while (ordering.waited && isLent(command));
    return ordering;
  }

  private static Ordering inOnePass(Command command, Job job, @Nullable Meter meter) {
    var ordering = new Ordering();
    long since = System.nanoTime();
    for (Operand operand : command.operands()) {
      for (Region held : ordering.use(operand.region(), operand.writes(), job)) {
        if (command.callee() == null) {
          throw belongsToBatch(command.where());
        }
        // The batch's copy of the very same memory serves this call too.
        if (!held.equals(operand.region()) || (operand.writes() && held.isReadOnly())) {
          throw new IllegalArgumentException(command.about(operand, OVERLAPS_BATCH));
        }
      }
    }
    if (ordering.waited && meter != null) {
      meter.waited += System.nanoTime() - since;
    }
    return ordering;
  }

  static boolean isLent(Command command) {
    return command.operands().stream()
        .flatMap(operand -> Footprint.conflicts(operand.region(), true).stream())
        .anyMatch(use -> use.footprint().owner.isLoan());
  }

  /** Whether Java can reach none of its memory, so that a batch's own queue keeps the order. */
  private static boolean isResident(Command command) {
    for (Operand operand : command.operands()) {
      Allocation allocation = operand.region().allocation();
      if (allocation == null ? operand.region().isInJava() : allocation.isOnHost()) {
        return false;
      }
    }
    return true;
  }

  /** For an array whose elements are copied into a command, which cannot wait for a batch's end. */
  static void copyNow(Region array, @Nullable Job batch) {
    if (!Footprint.noneExists() && !new Ordering().use(array, false, batch).isEmpty()) {
      throw belongsToBatch("an array is passed by value");
    }
  }

  private static IllegalStateException belongsToBatch(String where) {
    return new IllegalStateException(
        where
            + ": the Java memory belongs to this batch until it ends; use other memory, or end the"
            + " batch first");
  }

  /** Makes a region ready. Returns what stands in its way in the command's own batch. */
  @SuppressWarnings("ReferenceEquality")
  private List<Region> use(Region region, boolean written, @Nullable Job job) {
    List<Region> inTheWay = new ArrayList<>(0);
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
      boolean isOwn = owner == job;
      if (job != null
          && region.isOnDevice()
          && use.region().isOnDevice()
          && owner.canBeFollowedIn(job.mode)) {
        if (!isOwn) {
          earlier.add(owner);
        }
      } else if (!isOwn) {
        owner.handOver(use.whole());
        waited = true;
      } else if (use.region().isOpen() && use.region().overlaps(region)) {
        // The addresses of an arena that has been closed may be other memory's by now.
        inTheWay.add(use.whole());
      }
    }
    return inTheWay;
  }

  long[] jobs() {
    long[] tickets = new long[earlier.size()];
    int count = 0;
    for (Footprint.Owner owner : earlier) {
      tickets[count++] = owner.ticket();
    }
    return tickets;
  }
}
