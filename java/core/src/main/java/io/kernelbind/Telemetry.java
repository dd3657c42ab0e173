package io.kernelbind;

import org.jspecify.annotations.Nullable;

/**
 * Passes what happens on to Flight Recorder, the trace file and the MXBean, as far as this JVM has
 * them. Thread-safe.
 */
final class Telemetry {
  private static final boolean HAS_FLIGHT_RECORDER = canUse("jdk.jfr");

  private static final Counters COUNTERS = new Counters();
  private static final @Nullable TraceFile TRACE = openTrace();
  private static final @Nullable Monitor MONITOR =
      canUse("java.management") ? new Monitor(COUNTERS) : null;

  private Telemetry() {}

  /** Whether a call with no device times should still carry events, timed by the host. */
  static boolean wantsEvents() {
    return isRecording() && FlightEvents.wantsTransfers();
  }

  /** Whether a program that is bound now should be timed by the device. */
  static boolean wantsDeviceTimes() {
    return Settings.flag("profile") || TRACE != null;
  }

  static void called(String owner, Profile.Call call) {
    COUNTERS.called(call);
    if (TRACE != null) {
      TRACE.call(call);
    }
    if (isRecording()) {
      FlightEvents.called(owner, call);
    }
  }

  /** Reports a read or write of a device array or image, which belongs to no call. */
  static void transferred(
      Device device, Profile.Event.Kind direction, long bytes, long start, long end) {
    if (TRACE != null) {
      TRACE.transfer(device, direction, bytes, start, end);
    }
    if (isRecording()) {
      FlightEvents.transferred(device, direction, "", "", bytes, end - start);
    }
  }

  static void built(Device device, String origin, long start, long end) {
    COUNTERS.built();
    if (TRACE != null) {
      TRACE.build(device, origin, start, end);
    }
    if (isRecording()) {
      FlightEvents.built(device, origin, end - start);
    }
  }

  /** Reports one undisposed thing, with the place where it was made. */
  static void leaked(String what, Throwable site) {
    if (isRecording()) {
      FlightEvents.leaked(what, site);
    }
    COUNTERS.leaked();
  }

  /**
   * Says that the first thing has opened or the last one has closed. Callers keep these in order,
   * and may hold a lock to do so.
   */
  static void active(boolean anythingOpen) {
    if (MONITOR != null) {
      MONITOR.active(anythingOpen);
    }
  }

  private static boolean isRecording() {
    return HAS_FLIGHT_RECORDER && FlightEvents.isStarted();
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
