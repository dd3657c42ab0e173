package io.kernelbind.internal.call;

import io.kernelbind.DeviceException;
import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Values;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Holding;
import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One job with many commands: the Java memory that it holds, and what waits for its end. */
public final class Batch implements Footprint.Owner {
  static final String WHERE = "Device.batch";

  public final DeviceContext device;
  public final Footprint footprint = new Footprint(this);

  final JavaMemory memory = new JavaMemory();
  final List<Runnable> disposals = new ArrayList<>();

  private final Thread thread = Thread.currentThread();
  private final Map<Region, JavaMemory.Item> held = new HashMap<>();

  /** In checked mode, what each region contained when the batch took it. */
  private final Map<Region, Original> originals = new LinkedHashMap<>();

  private final BatchRecords records = new BatchRecords();
  private final Holding holding = new Holding();

  /** What its waits are put down to: the kernel that it has queued last. */
  private Object cause = WHERE;

  private volatile long job;
  private long commands;

  /** Once the device has failed, the batch stays failed even if that is caught. */
  private @Nullable KernelbindException failure;

  private record Original(Region region, Object contents, Callee callee, int argument) {}

  Batch(DeviceContext device) {
    this.device = device;
  }

  /** What a nested batch has queued cannot be taken back, so its failure is the outer one's too. */
  void runNested(Runnable calls) {
    long before = commands;
    try {
      calls.run();
    } catch (Throwable e) {
      if (failure == null && commands != before) {
        failure =
            new KernelbindException("A nested batch threw " + e + " after it had queued work", e);
      }
      throw e;
    }
  }

  /** Queues a call. One that is refused leaves the batch as it was. */
  public void add(Launch launch) {
    if (!launch.awaitMemory()) {
      launch.record(Timeline.EMPTY);
      return;
    }
    int before = memory.items.size();
    long number = commands;
    try {
      byte[] command = launch.encode(number, this::itemOf);
      long bytes = 0;
      for (int slot = before; slot < memory.items.size(); slot++) {
        bytes += memory.items.get(slot).region.bytes;
      }
      cause = launch.causeOfWaiting();
      queue(launch.where(), command, bytes);
    } catch (RuntimeException | Error e) {
      memory.truncate(before);
      throw e;
    }
    for (Operand operand : launch.operands) {
      Region region = operand.region();
      if (!region.isOnDevice()) {
        JavaMemory.Item item = heldItem(region);
        if (item == null) {
          item = memory.items.get(before++);
          hold(item, launch, operand.argument());
        }
        if (operand.writes()) {
          item.written = true;
          records.writes(number, item.slot);
        }
      }
      footprint.add(region, operand.writes());
    }
    records.queued(number, launch);
    if (records.areMany()) {
      deliverEarly(memory.items.size());
    }
    Region result = launch.result.inJava();
    if (result != null) {
      handOver(result);
      // Nothing else can name the result, so its slot is free again.
      memory.truncate(memory.items.size() - 1);
    }
  }

  private JavaMemory.Item itemOf(Operand operand) {
    JavaMemory.Item item = heldItem(operand.region());
    return item != null ? item : memory.add(operand.region(), operand.reads());
  }

  /** The addresses of an arena that has been closed may be other memory's by now. */
  private JavaMemory.@Nullable Item heldItem(Region region) {
    JavaMemory.Item item = held.get(region);
    return item != null && item.region.isOpen() ? item : null;
  }

  private void hold(JavaMemory.Item item, Launch launch, int argument) {
    item.uploaded = true;
    held.put(item.region, item);
    if (launch.session.options.checked()) {
      originals.put(
          item.region, new Original(item.region, item.region.snapshot(), launch.callee, argument));
    }
  }

  /** {@code bytes} is the Java memory that the command adds to the batch. */
  void queue(String where, byte[] command, long bytes) {
    checkSound();
    try {
      // Set inside, so that the job is never without an owner.
      device.take(
          where,
          cause,
          bytes,
          holding,
          () -> job = Native.queue(device.id, job, command, memory.arrays()));
      commands++;
      holding.expectMore(true);
    } catch (KernelbindException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public long job() {
    return job;
  }

  /** Serves code on the batch's own thread that is no part of it. No other thread waits for it. */
  @Override
  public void handOver(Region region) {
    if (Thread.currentThread() != thread || !region.isOpen()) {
      return;
    }
    checkSound();
    JavaMemory.Item item = held.remove(region);
    // A host array has no item. The view that wants it needs only the wait.
    deliverEarly(item == null ? memory.items.size() : item.slot);
    if (item != null) {
      item.prepareDelivery().run();
      item.written = false;
      footprint.remove(region);
      originals.remove(region);
    }
  }

  private void deliverEarly(int slot) {
    try {
      records.add(
          Bridge.call(
              WHERE,
              cause,
              () -> Timeline.of(Native.deliverEarly(device.id, job, slot, memory.arrays()))));
    } catch (KernelbindException e) {
      failure = e;
      throw e;
    }
  }

  private void checkSound() {
    if (failure == null) {
      return;
    }
    String message =
        WHERE + ": the batch has failed, and writes no Java array. " + failure.getMessage();
    throw failure instanceof DeviceException cause
        ? Values.get().deviceException(message, cause.status(), cause.isDeviceLost())
        : new KernelbindException(message, failure);
  }

  /** Does all that can fail before it writes any Java memory. */
  void finish() {
    holding.expectMore(false);
    checkSound();
    if (memory.items.stream().anyMatch(item -> item.written && !item.region.isOpen())) {
      throw new IllegalStateException(
          WHERE + ": the arena of an output has been closed; keep it open until the batch ends");
    }
    originals.values().forEach(Batch::checkUnchanged);
    if (job == 0) {
      return;
    }
    var deliveries = new ArrayList<Runnable>();
    for (JavaMemory.Item item : memory.items) {
      if (item.needsDelivery()) {
        deliverEarly(item.slot);
        deliveries.add(item.prepareDelivery());
      }
    }
    // A thread that finds no room now waits for this turn, however long the kernels take.
    device.extendTurn();
    try {
      records.add(
          Bridge.call(
              WHERE, cause, () -> Timeline.of(Native.finish(device.id, job, memory.arrays()))));
    } finally {
      device.endExtendedTurn();
    }
    job = 0;
    deliveries.forEach(Runnable::run);
    records.finish();
  }

  private static void checkUnchanged(Original original) {
    Region region = original.region;
    if (region.isOpen() && !Objects.deepEquals(original.contents, region.snapshot())) {
      String fault =
          "Java changed this memory while it belonged to a batch, where no kernel sees the change;"
              + " write a DeviceArray instead";
      throw new KernelbindException(original.callee.about(original.argument, fault));
    }
  }

  void close() {
    try {
      if (job != 0) {
        Bridge.run(WHERE, cause, () -> Native.abandon(device.id, job));
      }
    } catch (OutOfMemoryError e) {
      Native.abandon(device.id, job);
    } finally {
      footprint.clear();
      holding.expectMore(false);
      holding.release();
      disposals.forEach(Runnable::run);
    }
  }
}
