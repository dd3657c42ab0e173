package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the profile of one binding on one device. It starts empty and stays bounded. Its lock is
 * held for a few additions, and no other lock is taken under it.
 */
public final class Recorder {
  /** A smaller array costs too little to be worth advice. */
  private static final long LEAST_HINTED_BYTES = 1024;

  private final DeviceContext device;
  private final String owner;
  private final Map<String, Tally> kernels = new HashMap<>();
  private final Tally batches = new Tally(Snapshot.BATCHES);
  private final ArrayDeque<CallRecord> latest = new ArrayDeque<>(4);

  public Recorder(DeviceContext device, String owner) {
    this.device = device;
    this.owner = owner;
  }

  /**
   * Counts a finished call, here and in the JVM's {@link Telemetry}. It is {@code whole} if only a
   * mark keeps it from running in pieces.
   */
  public void add(CallRecord call, boolean whole) {
    synchronized (this) {
      tallyOf(call.kernel()).add(call, whole);
      if (latest.size() == Snapshot.HISTORY) {
        latest.removeFirst();
      }
      latest.addLast(call);
    }
    Telemetry.called(owner, call);
  }

  /** Counts a finished batch that held calls of this binding. */
  public synchronized void addBatch(long nanos) {
    batches.times.add(nanos);
  }

  /** Notes that a call uploaded the Java array with this identity hash. */
  public void uploaded(String kernel, String parameter, int hash, long bytes) {
    if (bytes >= LEAST_HINTED_BYTES) {
      synchronized (this) {
        tallyOf(kernel).uploaded(parameter, hash, bytes);
      }
    }
  }

  /** A program has only so many kernels, but lambdas may come without end. */
  private Tally tallyOf(String kernel) {
    boolean isFull = kernels.size() >= Telemetry.MOST_NAMES && Tally.isLambda(kernel);
    return kernels.computeIfAbsent(
        isFull && !kernels.containsKey(kernel) ? Telemetry.OTHERS : kernel, Tally::new);
  }

  public synchronized Snapshot snapshot() {
    List<Tally> tallies =
        kernels.values().stream().map(it -> new Tally(it.kernel).add(it)).toList();
    long calls = tallies.stream().mapToLong(tally -> tally.times.count()).sum();
    return new Snapshot(
        List.of(owner),
        Map.of(device, calls),
        tallies,
        new Tally(Snapshot.BATCHES).add(batches),
        List.copyOf(latest));
  }
}
