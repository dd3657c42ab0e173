package io.kernelbind.internal.call;

import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.telemetry.CallRecord;
import io.kernelbind.internal.telemetry.Telemetry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Measures one call of a kernel, for its binding's profile. */
public final class Meter {
  final Session session;
  Callee callee;

  /** Whether the native library reports its steps. */
  final boolean traced;

  /** The nanoseconds for which it has waited for its turn. */
  long waited;

  /** Whether only a mark keeps it from running in pieces. */
  boolean lacksMark;

  /** The arrays about whose uploads the user can do nothing. */
  final List<Object> unhinted = new ArrayList<>();

  private final Thread thread = Thread.currentThread();
  private final long start = System.nanoTime();
  private long bytesUp;
  private long bytesDown;
  private @Nullable CallRecord record;

  Meter(Session session, Callee callee) {
    this.session = session;
    this.callee = callee;
    this.traced = session.timed || Telemetry.wantsEvents();
  }

  /** Counts what will move of an operand, which an earlier call of its batch may have seen to. */
  void count(Operand operand, boolean uploaded, boolean written) {
    Region region = operand.region();
    Allocation allocation = region.allocation();
    boolean moves =
        allocation == null
            ? region.isInJava()
            : allocation.isOnHost() && !session.device.hasUnifiedMemory();
    if (moves && operand.reads() && !uploaded) {
      bytesUp += region.bytes;
      if (region.path == Region.Path.ARRAY && !unhinted.contains(region.base)) {
        int hash = System.identityHashCode(region.base);
        String parameter = callee.parameterName(operand.argument());
        session.recorder.uploaded(callee.signature().name(), parameter, hash, region.bytes);
      }
    }
    Protocol.Written part = operand.written();
    if (moves && operand.writes() && !written) {
      bytesDown += part == null ? region.bytes : part.end() - part.start();
    }
  }

  /** For a call that has ended. */
  public CallRecord record() {
    return Objects.requireNonNull(record);
  }

  void record(Timeline timeline) {
    waited += timeline.waited();
    record(timeline.events(0, callee), System.nanoTime());
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  void record(List<CallRecord.Event> events, long end) {
    if (events.size() > 1) {
      events.sort(
          Comparator.comparing(CallRecord.Event::step).thenComparingLong(CallRecord.Event::start));
    }
    String kernel = callee.signature().name();
    var call =
        new CallRecord(
            session.device,
            kernel,
            thread.getName(),
            thread.getId(),
            start,
            end,
            waited,
            bytesUp,
            bytesDown,
            events);
    record = call;
    session.recorder.add(call, lacksMark);
  }
}
