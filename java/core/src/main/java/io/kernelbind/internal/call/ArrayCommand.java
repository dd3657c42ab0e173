package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Rect;
import io.kernelbind.internal.jni.Protocol.RegionRef;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.telemetry.Telemetry;
import java.lang.ref.Reference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes, reads, fills or copies a device array or an image: at once, or in the thread's batch. */
public final class ArrayCommand {
  private final String where;
  private final Allocation allocation;
  private final @Nullable Batch batch;
  private final JavaMemory memory;
  private final Ordering ordering;

  /** {@code where} is what the user called. */
  public ArrayCommand(String where, Allocation allocation) {
    this.where = where;
    this.allocation = allocation;
    this.batch = Batches.current(allocation.device, where);
    this.memory = batch == null ? new JavaMemory() : batch.memory;
    this.ordering = new Ordering(batch == null ? null : batch.footprint);
  }

  /** With no {@code part}, all of {@code onDevice} is written. */
  public void write(Region onDevice, @Nullable Rect part, Region from) {
    from.forEachInnerArray(ordering::copyNow);
    transfer(Step.UPLOAD, onDevice, part, from);
  }

  public void read(Region onDevice, @Nullable Rect part, Region into) {
    if (into.isReadOnly()) {
      throw invalid("%s: the buffer is read-only", where);
    }
    transfer(Step.DOWNLOAD, onDevice, part, into);
  }

  public void fill(ArraySlice<?> array, Object value) {
    Region all = array.region();
    submit(new Action.Fill(all.slice(), array.type.encode(value, ordering::copyNow)), null, all);
  }

  public void copy(Region from, Region to) {
    submit(new Action.Copy(from.slice(), to.slice()), from, to);
  }

  private void transfer(Step direction, Region onDevice, @Nullable Rect part, Region inJava) {
    if (inJava.overlaps(onDevice)) {
      throw invalid(
          "%s: the buffer is a view of the same memory; use copyTo between slices", where);
    }
    long start = System.nanoTime();
    boolean down = direction == Step.DOWNLOAD;
    ordering.useNow(inJava, down, where);
    JavaMemory.Item item = memory.add(inJava, !down);
    try {
      item.written = down;
      RegionRef region = item.describe(allocation.device, allocation.options);
      var slice = onDevice.slice();
      if (down) {
        submit(
            part == null
                ? new Action.Read(slice, region)
                : new Action.ReadRect(slice, part, region),
            onDevice,
            null);
      } else {
        submit(
            part == null
                ? new Action.Write(slice, region)
                : new Action.WriteRect(slice, part, region),
            null,
            onDevice);
      }
      item.prepareDelivery().run();
    } finally {
      memory.truncate(item.slot);
    }
    Telemetry.transferred(allocation.device, direction, inJava.bytes, start, System.nanoTime());
  }

  private void submit(Action action, @Nullable Region read, @Nullable Region written) {
    each(read, written, (region, writes) -> ordering.useNow(region, writes, where));
    byte[] command = allocation.options.encode(action, false, ordering.jobs());
    try {
      if (batch == null) {
        allocation.device.call(
            where,
            ordering.causeOfWaiting(where),
            0,
            () -> Native.run(allocation.device.id, command, memory.arrays()));
      } else {
        batch.queue(where, command, 0);
        each(read, written, batch.footprint::add);
      }
    } finally {
      Reference.reachabilityFence(read);
      Reference.reachabilityFence(written);
    }
  }

  private static void each(
      @Nullable Region read, @Nullable Region written, BiConsumer<Region, Boolean> step) {
    if (read != null) {
      step.accept(read, false);
    }
    if (written != null) {
      step.accept(written, true);
    }
  }
}
