package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Passes what happens on to Flight Recorder, the trace file and the MXBean, as far as this JVM has
 * them. Thread-safe.
 */
public final class Telemetry {
  private static final boolean HAS_FLIGHT_RECORDER = canUse("jdk.jfr");

  private static final Counters COUNTERS = new Counters(Telemetry::takeRestarts);
  private static final @Nullable TraceFile TRACE = openTrace();
  private static final @Nullable Monitor MONITOR =
      canUse("java.management") ? new Monitor(COUNTERS) : null;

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
      COUNTERS.leaked();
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
    COUNTERS.called(call);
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
      TRACE.transfer(device, direction, bytes, start, end);
    }
    if (isRecording()) {
      FlightEvents.transferred(device, direction, "", "", bytes, end - start);
    }
  }

  public static void built(DeviceContext device, String origin, long start, long end) {
    COUNTERS.built();
    if (TRACE != null) {
      TRACE.build(device, origin, start, end);
    }
    if (isRecording()) {
      FlightEvents.built(device, origin, end - start);
    }
  }

  private static synchronized void takeRestarts() {
    for (byte[] next = Native.takeRestart(); next != null; next = Native.takeRestart()) {
      var restart = Protocol.Restart.read(new Decoder(next));
      COUNTERS.restarted(restart.cause());
      if (isRecording()) {
        String device =
            DeviceContext.all().stream()
                .filter(it -> it.index == restart.device())
                .findFirst()
                .map(DeviceContext::name)
                .orElse("");
        FlightEvents.restarted(device, restart.cause());
      }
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
