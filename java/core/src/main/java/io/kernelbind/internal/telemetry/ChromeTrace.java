package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Turns calls into the JSON of a Chrome trace: a process for the JVM with a track for each thread,
 * and a process for each device with a track for each queue. {@link #HEAD}, any records and {@link
 * #TAIL} make a whole document. Its memory is bounded. Not thread-safe.
 */
final class ChromeTrace {
  private static final int JVM = 1;
  private static final int FIRST_DEVICE = 2;
  private static final int MOST_TRACKS = 1024;

  static final String HEAD =
      "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          + "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Java\"}}";
  static final String TAIL = "\n]}\n";

  private final StringBuilder json = new StringBuilder();
  private final Map<Source, Track> tracks = new HashMap<>();
  private final Set<Integer> devices = new HashSet<>();

  /** Starts past any process's number, since a viewer takes an equal one for its main thread. */
  private int nextTrack = 1000;

  private long nextSpan;

  void call(CallRecord call) {
    DeviceContext device = call.device();
    String on = "\"device\":" + quote(device.name());
    String bytes = ",\"bytesUp\":" + call.bytesUp() + ",\"bytesDown\":" + call.bytesDown();
    Track thread = thread(call.threadId(), call.threadName());
    span(thread, "call", call.kernel(), call.start(), call.end(), on + bytes);

    for (CallRecord.Event event : call.events()) {
      int process = FIRST_DEVICE + device.index;
      if (devices.add(process)) {
        name("process_name", process, 0, "Device " + device.index + ": " + device.name());
      }
      Track queue = track(new Source(process, event.queue(), "queue " + event.queue()));
      String kind = CallRecord.word(event.step());
      String name = event.step() == Step.KERNEL ? event.label() : kind + " " + event.label();
      String details =
          ("\"kernel\":" + quote(call.kernel()) + ",\"thread\":" + quote(call.threadName()))
              + (",\"bytes\":" + event.bytes() + ",\"queued\":" + micros(event.queued()))
              + (",\"submit\":" + micros(event.submit()));
      span(queue, kind, name, event.start(), event.end(), details);
    }
  }

  /** Adds something that this thread has done outside any call. */
  void work(DeviceContext device, String category, String name, long bytes, long start, long end) {
    Thread by = Thread.currentThread();
    String details =
        "\"device\":" + quote(device.name()) + (bytes > 0 ? ",\"bytes\":" + bytes : "");
    span(thread(by.getId(), by.getName()), category, name, start, end, details);
  }

  /** Returns the records that have been added since the last time. */
  String take() {
    String records = json.toString();
    json.setLength(0);
    return records;
  }

  private Track thread(long id, String name) {
    return track(new Source(JVM, id, name.isEmpty() ? "thread " + id : name));
  }

  private Track track(Source source) {
    Track track = tracks.get(source);
    if (track == null) {
      if (tracks.size() == MOST_TRACKS) {
        tracks.clear();
      }
      track = new Track(source, nextTrack++);
      tracks.put(source, track);
      name("thread_name", source.process(), track.number, source.name());
    }
    return track;
  }

  /**
   * Viewers drop a span that overlaps another on its track, as one thread's background calls do.
   * Those become asynchronous spans, which get rows of their own.
   */
  private void span(
      Track track, String category, String name, long start, long end, String details) {
    String common =
        (",\n{\"pid\":" + track.source.process() + ",\"tid\":" + track.number)
            + (",\"cat\":\"" + category + "\",\"name\":" + quote(name));
    json.append(common).append(",\"ts\":").append(micros(start));
    if (track.claim(start, end)) {
      json.append(",\"ph\":\"X\",\"dur\":").append(micros(end - start));
      json.append(",\"args\":{").append(details).append("}}");
    } else {
      String id = ",\"id2\":{\"local\":\"" + nextSpan++ + "\"}";
      json.append(",\"ph\":\"b\"").append(id).append(",\"args\":{").append(details);
      json.append(",\"track\":").append(quote(track.source.name())).append("}}");
      json.append(common).append(",\"ts\":").append(micros(end));
      json.append(",\"ph\":\"e\"").append(id).append('}');
    }
  }

  private void name(String what, int process, int track, String name) {
    json.append(",\n{\"ph\":\"M\",\"pid\":").append(process).append(",\"tid\":").append(track);
    json.append(",\"name\":\"").append(what);
    json.append("\",\"args\":{\"name\":").append(quote(name)).append("}}");
  }

  private static String micros(long nanos) {
    return BigDecimal.valueOf(nanos, 3).toPlainString();
  }

  /** Returns a JSON string in ASCII, which stays text inside an HTML page as well. */
  private static String quote(String text) {
    var quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || "\"\\<>&".indexOf(c) >= 0) {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  /** A thread or a queue. */
  private record Source(int process, long id, String name) {}

  private static final class Track {
    private static final int REMEMBERED = 32;

    final Source source;
    final int number;

    /** The ends of the latest spans by their starts: spans arrive a little out of order. */
    private final TreeMap<Long, Long> spans = new TreeMap<>();

    private long forgottenUntil = Long.MIN_VALUE;

    Track(Source source, int number) {
      this.source = source;
      this.number = number;
    }

    /** Takes a stretch of time, if it is free. */
    boolean claim(long start, long end) {
      Map.Entry<Long, Long> before = spans.lowerEntry(end);
      if (start < forgottenUntil || (before != null && before.getValue() > start)) {
        return false;
      }
      spans.merge(start, end, Math::max);
      if (spans.size() > REMEMBERED) {
        forgottenUntil = spans.pollFirstEntry().getValue();
      }
      return true;
    }
  }
}
