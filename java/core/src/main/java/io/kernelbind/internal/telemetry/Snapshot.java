package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What one or more bindings had done at some moment.
 *
 * @param kernels tallies that nothing else holds, the one that took longest first
 */
public record Snapshot(
    Collection<String> owners,
    Map<DeviceContext, Long> callsByDevice,
    List<Tally> kernels,
    Tally batches,
    List<CallRecord> latest) {
  /** How many calls {@code latest} goes back. */
  static final int HISTORY = 1024;

  /** No kernel can have this name. */
  static final String BATCHES = "(batches)";

  public Snapshot {
    Comparator<Tally> longestFirst = Comparator.comparingLong(tally -> -tally.times.sum());
    kernels =
        kernels.stream()
            .filter(tally -> tally.times.count() > 0)
            .sorted(longestFirst.thenComparing(tally -> tally.kernel))
            .toList();
  }

  public static Snapshot combine(List<Snapshot> snapshots) {
    var owners = new TreeSet<String>();
    var callsByDevice = new LinkedHashMap<DeviceContext, Long>();
    var tallies = new HashMap<String, Tally>();
    var calls = new ArrayList<CallRecord>();
    var batches = new Tally(BATCHES);
    for (Snapshot snapshot : snapshots) {
      owners.addAll(snapshot.owners);
      snapshot.callsByDevice.forEach((device, n) -> callsByDevice.merge(device, n, Long::sum));
      snapshot.kernels.forEach(
          tally -> tallies.computeIfAbsent(tally.kernel, Tally::new).add(tally));
      calls.addAll(snapshot.latest);
      batches.add(snapshot.batches);
    }
    calls.sort(Comparator.comparingLong(CallRecord::end));
    var latest = List.copyOf(calls.subList(Math.max(0, calls.size() - HISTORY), calls.size()));
    return new Snapshot(owners, callsByDevice, List.copyOf(tallies.values()), batches, latest);
  }

  /** What has been added since an earlier snapshot of the same bindings. */
  public Snapshot since(Snapshot earlier) {
    var tallies = new HashMap<String, Tally>();
    kernels.forEach(tally -> tallies.put(tally.kernel, new Tally(tally.kernel).add(tally)));
    for (Tally old : earlier.kernels) {
      Tally tally = tallies.get(old.kernel);
      if (tally == null || tally.times.count() < old.times.count()) {
        throw Checks.invalid(
            "since: the given profile has more calls of %s, so it is no earlier one of the same"
                + " bindings",
            old.kernel);
      }
      tally.subtract(old);
    }
    var newBatches = new Tally(BATCHES).add(batches);
    newBatches.subtract(earlier.batches);
    var calls = new LinkedHashMap<>(callsByDevice);
    calls.replaceAll((device, n) -> n - earlier.callsByDevice.getOrDefault(device, 0L));
    Set<CallRecord> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    seen.addAll(earlier.latest);
    List<CallRecord> unseen = latest.stream().filter(call -> !seen.contains(call)).toList();
    return new Snapshot(owners, calls, List.copyOf(tallies.values()), newBatches, unseen);
  }

  public List<String> hints() {
    return kernels.stream().flatMap(Tally::hints).toList();
  }

  public String chromeTrace() {
    var trace = new ChromeTrace();
    latest.forEach(trace::call);
    return ChromeTrace.HEAD + trace.take() + ChromeTrace.TAIL;
  }

  @Override
  public String toString() {
    return ProfileTable.format(this);
  }
}
