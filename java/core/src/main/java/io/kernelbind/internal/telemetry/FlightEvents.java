package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Arrays;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * The Flight Recorder events: the only class that needs the module {@code jdk.jfr}. An event is
 * written once its subject is over, so the time taken is its field {@code elapsed}.
 */
final class FlightEvents {
  private FlightEvents() {}

  /** Whether Flight Recorder has been started in this JVM. Asking loads no event class. */
  static boolean isStarted() {
    return FlightRecorder.isInitialized();
  }

  static boolean wantsTransfers() {
    return new TransferEvent().isEnabled();
  }

  static void called(String owner, CallRecord call) {
    var event = new CallEvent();
    if (event.shouldCommit()) {
      event.binding = owner;
      event.kernel = call.kernel();
      event.device = call.device().name();
      event.caller = call.threadName();
      event.elapsed = call.end() - call.start();
      event.bytesUp = call.bytesUp();
      event.bytesDown = call.bytesDown();
      event.commit();
    }
    for (CallRecord.Event step : call.events()) {
      if (step.step() != Step.KERNEL) {
        long nanos = step.end() - step.start();
        transferred(call.device(), step.step(), call.kernel(), step.label(), step.bytes(), nanos);
      }
    }
  }

  static void transferred(
      DeviceContext device,
      Step direction,
      String kernel,
      String parameter,
      long bytes,
      long nanos) {
    var event = new TransferEvent();
    if (event.shouldCommit()) {
      event.direction = CallRecord.word(direction);
      event.kernel = kernel;
      event.parameter = parameter;
      event.device = device.name();
      event.bytes = bytes;
      event.elapsed = nanos;
      event.commit();
    }
  }

  static void built(DeviceContext device, String origin, long nanos) {
    var event = new BuildEvent();
    if (event.shouldCommit()) {
      event.origin = origin;
      event.device = device.name();
      event.elapsed = nanos;
      event.commit();
    }
  }

  static void leaked(String what, Throwable site) {
    var event = new LeakEvent();
    if (event.shouldCommit()) {
      event.what = what;
      event.site =
          Arrays.stream(site.getStackTrace())
              .map(String::valueOf)
              .collect(Collectors.joining("\n"));
      event.commit();
    }
  }

  static void restarted(String device, String cause) {
    var event = new RestartEvent();
    event.device = device;
    event.cause = cause;
    event.commit();
  }

  @Name("io.kernelbind.Restart")
  @Label("Helper Restart")
  @Description("An isolated device's helper process replaced another")
  @Category("Kernelbind")
  @StackTrace(false)
  static final class RestartEvent extends Event {
    @Label("Device")
    String device = "";

    @Label("Cause")
    String cause = "";
  }

  @Name("io.kernelbind.Build")
  @Label("Program Build")
  @Description("A program was built for a device")
  @Category("Kernelbind")
  static final class BuildEvent extends Event {
    @Label("Origin")
    String origin = "";

    @Label("Device")
    String device = "";

    @Label("Elapsed")
    @Timespan
    long elapsed;
  }

  @Name("io.kernelbind.Call")
  @Label("Kernel Call")
  @Description("A call finished")
  @Category("Kernelbind")
  @StackTrace(false)
  static final class CallEvent extends Event {
    @Label("Binding")
    String binding = "";

    @Label("Kernel")
    String kernel = "";

    @Label("Device")
    String device = "";

    @Label("Calling Thread")
    String caller = "";

    @Label("Elapsed")
    @Timespan
    long elapsed;

    @Label("Uploaded")
    @DataAmount
    long bytesUp;

    @Label("Downloaded")
    @DataAmount
    long bytesDown;
  }

  @Name("io.kernelbind.Transfer")
  @Label("Transfer")
  @Description("Data went to or from the device")
  @Category("Kernelbind")
  @StackTrace(false)
  static final class TransferEvent extends Event {
    @Label("Direction")
    String direction = "";

    @Label("Kernel")
    String kernel = "";

    @Label("Parameter")
    String parameter = "";

    @Label("Device")
    String device = "";

    @Label("Size")
    @DataAmount
    long bytes;

    @Label("Elapsed")
    @Timespan
    long elapsed;
  }

  @Name("io.kernelbind.Leak")
  @Label("Leak")
  @Description("Something was dropped without being disposed of")
  @Category("Kernelbind")
  @StackTrace(false)
  static final class LeakEvent extends Event {
    @Label("What")
    String what = "";

    @Label("Made At")
    String site = "";
  }
}
