package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the totals of all bindings, open or disposed, and passes what happens on to Flight Recorder
 * and the trace file, as far as this JVM has them. Thread-safe.
 */
public final class Telemetry {
  /** By kernel. */
  static final Map<String, LongAdder> CALLS = new ConcurrentHashMap<>();

  static final LongAdder BYTES_UP = new LongAdder();
  static final LongAdder BYTES_DOWN = new LongAdder();
  static final LongAdder BUILDS = new LongAdder();
  static final LongAdder LEAKS = new LongAdder();

  /** Generated kernels may have endless names. */
  static final int MOST_NAMES = 1000;

  static final String OTHERS = "(others)";

  private static final boolean HAS_FLIGHT_RECORDER = canUse("jdk.jfr");
  private static final @Nullable TraceFile TRACE = openTrace();
  private static final @Nullable Monitor MONITOR = canUse("java.management") ? new Monitor() : null;

  private static Restarts restarts = new Restarts(0, "");

  record Restarts(long count, String lastCause) {}

  private Telemetry() {}

  /** A class of its own, so that the settings above are not read until something is opened. */
  public static final class ResourceObserver implements Resource.Observer {
    @Override
    public void opened(Resource.Site site) {
      if (MONITOR != null) {
        MONITOR.opened();
      }
    }

    @Override
    public void leaked(Resource.Site site) {
      if (isRecording()) {
        FlightEvents.leaked(site.what, site);
      }
      LEAKS.increment();
    }
  }

  /** Whether a call with no device times should still carry events, timed by the host. */
  public static boolean wantsEvents() {
    return isRecording() && FlightEvents.wantsTransfers();
  }

  /** Whether a program that is bound now should be timed by the device. */
  public static boolean wantsDeviceTimes() {
    return Settings.flag("profile", false) || TRACE != null;
  }

  static void called(String owner, CallRecord call) {
    LongAdder count = CALLS.get(call.kernel());
    if (count == null) {
      String name = CALLS.size() < MOST_NAMES ? call.kernel() : OTHERS;
      count = CALLS.computeIfAbsent(name, unused -> new LongAdder());
    }
    count.increment();
    if (call.bytesUp() + call.bytesDown() > 0) {
      BYTES_UP.add(call.bytesUp());
      BYTES_DOWN.add(call.bytesDown());
    }
    if (TRACE != null) {
      TRACE.call(call);
    }
    if (isRecording()) {
      FlightEvents.called(owner, call);
    }
  }

  /** Reports a read or write of a device array or image, which belongs to no call. */
  public static void transferred(
      DeviceContext device, Step direction, long bytes, long start, long end) {
    if (TRACE != null) {
      TRACE.work(device, "transfer", CallRecord.word(direction), bytes, start, end);
    }
    if (isRecording()) {
      FlightEvents.transferred(device, direction, "", "", bytes, end - start);
    }
  }

  public static void built(DeviceContext device, String origin, long start, long end) {
    BUILDS.increment();
    if (TRACE != null) {
      TRACE.work(device, "build", "build " + origin, 0, start, end);
    }
    if (isRecording()) {
      FlightEvents.built(device, origin, end - start);
    }
  }

  /** Takes the new ones from the native library, which alone sees them happen. */
  static synchronized Restarts restarts() {
    for (byte[] next = Native.takeRestart(); next != null; next = Native.takeRestart()) {
      var restart = Protocol.Restart.read(new Decoder(next));
      restarts = new Restarts(restarts.count() + 1, restart.cause());
      if (isRecording()) {
        FlightEvents.restarted(restart);
      }
    }
    return restarts;
  }

  /** Whether Flight Recorder has been started in this JVM. Asking loads no event class. */
  private static boolean isRecording() {
    return HAS_FLIGHT_RECORDER && FlightRecorder.isInitialized();
  }

  private static boolean canUse(String module) {
    return ModuleLayer.boot()
        .findModule(module)
        .filter(Telemetry.class.getModule()::canRead)
        .isPresent();
  }

  private static @Nullable TraceFile openTrace() {
    String file = Settings.get("trace");
    return file == null ? null : TraceFile.open(file);
  }
}
