package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    List<CallRecord> latest) {
  /** How many calls {@code latest} goes back. */
  static final int HISTORY = 1024;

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
    for (Snapshot snapshot : snapshots) {
      owners.addAll(snapshot.owners);
      snapshot.callsByDevice.forEach((device, n) -> callsByDevice.merge(device, n, Long::sum));
      snapshot.kernels.forEach(
          tally -> tallies.computeIfAbsent(tally.kernel, Tally::new).add(tally));
      calls.addAll(snapshot.latest);
    }
    calls.sort(Comparator.comparingLong(CallRecord::end));
    var latest = List.copyOf(calls.subList(Math.max(0, calls.size() - HISTORY), calls.size()));
    return new Snapshot(owners, callsByDevice, List.copyOf(tallies.values()), latest);
  }

  public List<String> hints() {
    return kernels.stream().flatMap(Tally::hints).toList();
  }

  public String chromeTrace() {
    var trace = new ChromeTrace();
    var json = new StringBuilder(ChromeTrace.HEAD);
    latest.forEach(call -> trace.call(json, call));
    return json.append(ChromeTrace.TAIL).toString();
  }

  @Override
  public String toString() {
    return ProfileTable.format(this);
  }
}
