package io.kernelbind;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the profile of one binding on one device. It starts empty and stays bounded. Its lock is
 * held for a few additions, and no other lock is taken under it.
 */
final class Recorder {
  private final Device device;
  private final String owner;
  private final Map<String, Entry> kernels = new HashMap<>();
  private final ArrayDeque<Profile.Call> latest = new ArrayDeque<>(4);

  Recorder(Device device, String owner) {
    this.device = device;
    this.owner = owner;
  }

  /** Counts a finished call, here and in the JVM's {@link Telemetry}. */
  void add(Profile.Call call) {
    call.device = device;
    synchronized (this) {
      kernels.computeIfAbsent(call.kernel(), Entry::new).tally.add(call);
      if (latest.size() == Profile.HISTORY) {
        latest.removeFirst();
      }
      latest.addLast(call);
    }
    Telemetry.called(owner, call);
  }

  /** Notes that a call uploaded a Java array. */
  void uploaded(String kernel, String parameter, Object array, long bytes) {
    if (bytes < Repeats.LEAST_BYTES) {
      return;
    }
    synchronized (this) {
      Entry entry = kernels.computeIfAbsent(kernel, Entry::new);
      entry.parameters.computeIfAbsent(parameter, name -> new Repeats()).add(array, bytes);
    }
  }

  synchronized Profile snapshot() {
    var tallies = new ArrayList<Tally>();
    long calls = 0;
    for (Entry entry : kernels.values()) {
      var copy = new Tally(entry.tally.kernel);
      copy.add(entry.tally);
      entry.parameters.forEach(
          (name, repeats) -> repeats.worst().ifPresent(worst -> copy.repeated(name, worst)));
      tallies.add(copy);
      calls += copy.times.count();
    }
    return new Profile(List.of(owner), Map.of(device, calls), tallies, List.copyOf(latest));
  }

  static Profile snapshot(List<Recorder> several) {
    return Profile.combine(several.stream().map(recorder -> recorder.snapshot()).toList());
  }

  private static final class Entry {
    final Tally tally;
    final Map<String, Repeats> parameters = new HashMap<>();

    Entry(String kernel) {
      tally = new Tally(kernel);
    }
  }
}
