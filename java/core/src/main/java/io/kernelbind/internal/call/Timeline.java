package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Span;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.telemetry.CallRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a job, by the numbers of their calls.
 *
 * @param offset Java's clock less the native library's
 * @param waited the nanoseconds for which the job waited for its turn
 */
record Timeline(Map<Long, List<Span>> spans, long offset, long waited) {
  static final Timeline EMPTY = new Timeline(Map.of(), 0, 0);

  /** Must follow the native call at once, since that is how the two clocks are compared. */
  static Timeline of(byte @Nullable [] encoded) {
    if (encoded == null) {
      return EMPTY;
    }
    long now = System.nanoTime();
    var timeline = Protocol.Timeline.read(new Decoder(encoded));
    var spans = new HashMap<Long, List<Span>>();
    long waited = 0;
    for (Span span : timeline.spans()) {
      if (span.label().step() == Step.WAIT) {
        waited += Math.max(0, span.times()[3] - span.times()[0]);
      } else {
        spans.computeIfAbsent(span.label().call(), call -> new ArrayList<>(4)).add(span);
      }
    }
    return new Timeline(spans, now - timeline.now(), waited);
  }

  List<CallRecord.Event> events(long call, Callee callee) {
    List<Span> own = spans.get(call);
    if (own == null) {
      return List.of();
    }
    var events = new ArrayList<CallRecord.Event>(own.size());
    for (Span span : own) {
      Protocol.Label label = span.label();
      String name =
          label.step() == Step.KERNEL
              ? callee.signature().name()
              : callee.parameterName((int) label.argument());
      long[] times = span.times();
      events.add(
          new CallRecord.Event(
              label.step(),
              name,
              label.bytes(),
              span.queue(),
              times[0] + offset,
              times[1] + offset,
              times[2] + offset,
              Math.max(times[2], times[3]) + offset));
    }
    return events;
  }
}
