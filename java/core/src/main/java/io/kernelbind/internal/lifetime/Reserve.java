package io.kernelbind.internal.lifetime;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Task;
import java.lang.ref.Reference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Room in a device's budget, on which the thread that has opened it draws until it is closed. */
public final class Reserve {
  /**
   * Work that takes one part in this many of the budget is unlikely to keep another from its turn.
   */
  private static final int FEW = 64;

  private final DeviceContext device;
  private final long number;
  private final Thread thread = Thread.currentThread();
  private final @Nullable Reserve outer;
  private final boolean isTurn;
  private volatile boolean closed;

  private Reserve(DeviceContext device, boolean isTurn) {
    this.device = device;
    this.isTurn = isTurn;
    this.number = new Task(device.id).ticket;
    this.outer = innermost(device.reserves.get(thread));
  }

  /** Waits until the bytes are its own. They come back when its resource is disposed of. */
  public record Open(Reserve reserve, Resource resource) {}

  public static Open open(DeviceContext device, long bytes, Object owner) {
    return open(device, bytes, owner, false);
  }

  private static Open open(DeviceContext device, long bytes, Object owner, boolean isTurn) {
    var reserve = new Reserve(device, isTurn);
    var contents = new Protocol.Contents.Reserve(bytes, reserve.number, isTurn);
    String what = (isTurn ? "A reserve of " : "A scope of ") + Checks.count(bytes, "byte");
    // It is no part of another scope that the thread has open, but a turn has counted on it.
    Reserve turn = reserve.outer;
    while (turn != null && !turn.isTurn) {
      turn = innermost(turn.outer);
    }
    var own = device.claimant();
    var claimant =
        new Protocol.Claimant(
            own.budget(), own.patience(), own.thread(), turn == null ? 0 : turn.number);
    Resource resource =
        device.make(
            what,
            new Protocol.Call.Allocate(contents, claimant),
            key -> Resource.open(owner, what, 0, () -> reserve.close(key)),
            reserve::close);
    device.reserves.put(reserve.thread, reserve);
    return new Open(reserve, resource);
  }

  /**
   * Runs work in a reserve of at most so many bytes, unless those are few or the thread has one.
   */
  public static <T> T inTurn(DeviceContext device, long bytes, Supplier<T> work) {
    if (bytes <= device.budget() / FEW || current(device) != 0) {
      return work.get();
    }
    Object owner = new Object();
    Resource resource = open(device, bytes, owner, true).resource();
    try {
      return work.get();
    } finally {
      resource.dispose();
      Reference.reachabilityFence(owner);
    }
  }

  /** The number of the one that this thread draws on, or zero. */
  static long current(DeviceContext device) {
    Reserve open =
        device.reserves.isEmpty() ? null : innermost(device.reserves.get(Thread.currentThread()));
    return open == null ? 0 : open.number;
  }

  private static @Nullable Reserve innermost(@Nullable Reserve reserve) {
    return reserve == null || !reserve.closed ? reserve : innermost(reserve.outer);
  }

  /** Has this thread draw on it meanwhile, whichever thread has opened it. */
  public <T> T drawOn(Supplier<T> make) {
    Reserve before = device.reserves.put(Thread.currentThread(), this);
    try {
      return make.get();
    } finally {
      device.reserves.compute(Thread.currentThread(), (unused, own) -> innermost(before));
    }
  }

  private void close(long key) {
    closed = true;
    Native.free(device.id, key);
    device.reserves.computeIfPresent(thread, (unused, latest) -> innermost(latest));
  }
}
