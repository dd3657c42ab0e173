package io.kernelbind.internal.call;

import io.kernelbind.internal.telemetry.CallRecord;
import io.kernelbind.internal.telemetry.Recorder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives a batch and its calls to their bindings' profiles. A traced call waits for its steps. */
final class BatchRecords {
  private static final int LEAST_KEPT = 1024;

  private record Traced(Meter meter, long queued, List<CallRecord.Event> events) {}

  private final long start = System.nanoTime();
  private final Set<Recorder> recorders = new HashSet<>();
  private final Map<Long, Traced> traced = new LinkedHashMap<>();

  /** By slot, the call whose download of that Java memory is still to come. */
  private final Map<Integer, Long> lastWriters = new HashMap<>();

  private int mostKept = LEAST_KEPT;

  void queued(long number, Meter meter) {
    recorders.add(meter.session.recorder);
    if (meter.traced) {
      traced.put(number, new Traced(meter, System.nanoTime(), new ArrayList<>(2)));
    } else {
      meter.record(Timeline.EMPTY);
    }
  }

  void writes(long number, int slot) {
    lastWriters.put(slot, number);
  }

  /** Whether the batch should wait for the device, so that the records can go. */
  boolean areMany() {
    return traced.size() >= mostKept;
  }

  /** Takes the steps of a batch that has just waited for the device. */
  void add(Timeline timeline) {
    for (long number : timeline.spans().keySet()) {
      Traced call = traced.get(number);
      if (call != null) {
        call.events.addAll(timeline.events(number, call.meter.callee));
      }
    }
    if (areMany()) {
      recordAllBut(new HashSet<>(lastWriters.values()));
      mostKept = Math.max(LEAST_KEPT, 2 * traced.size());
    }
  }

  /** For a batch that has ended well. */
  void finish() {
    recordAllBut(Set.of());
    long nanos = System.nanoTime() - start;
    recorders.forEach(recorder -> recorder.addBatch(nanos));
  }

  private void recordAllBut(Set<Long> unfinished) {
    traced.forEach(
        (number, call) -> {
          if (!unfinished.contains(number)) {
            call.meter.record(call.events, call.queued);
          }
        });
    traced.keySet().retainAll(unfinished);
  }
}
