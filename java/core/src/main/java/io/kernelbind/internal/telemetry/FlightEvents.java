package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Arrays;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * The Flight Recorder events: they are loaded only once it has started. An event is written once
 * its subject is over, so the time taken is its field {@code elapsed}.
 */
final class FlightEvents {
  private FlightEvents() {}

  static boolean wantsTransfers() {
    return new TransferEvent().isEnabled();
  }

  static void called(String owner, CallRecord call) {
    var event = new CallEvent();
    event.binding = owner;
    event.kernel = call.kernel();
    event.device = call.device().name();
    event.caller = call.threadName();
    event.elapsed = call.end() - call.start();
    event.bytesUp = call.bytesUp();
    event.bytesDown = call.bytesDown();
    event.commit();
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
    event.direction = CallRecord.word(direction);
    event.kernel = kernel;
    event.parameter = parameter;
    event.device = device.name();
    event.bytes = bytes;
    event.elapsed = nanos;
    event.commit();
  }

  static void built(DeviceContext device, String origin, long nanos) {
    var event = new BuildEvent();
    event.origin = origin;
    event.device = device.name();
    event.elapsed = nanos;
    event.commit();
  }

  static void leaked(String what, Throwable site) {
    var event = new LeakEvent();
    event.what = what;
    event.site =
        Arrays.stream(site.getStackTrace()).map(String::valueOf).collect(Collectors.joining("\n"));
    event.commit();
  }

  static void restarted(Protocol.Restart restart) {
    var event = new RestartEvent();
    DeviceContext.all().stream()
        .filter(device -> device.index == restart.device())
        .forEach(device -> event.device = device.name());
    event.cause = restart.cause();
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

  @Category("Kernelbind")
  abstract static class TimedEvent extends Event {
    @Label("Device")
    String device = "";

    @Label("Elapsed")
    @Timespan
    long elapsed;
  }

  @Name("io.kernelbind.Build")
  @Label("Program Build")
  @Description("A program was built for a device")
  static final class BuildEvent extends TimedEvent {
    @Label("Origin")
    String origin = "";
  }

  @Name("io.kernelbind.Call")
  @Label("Kernel Call")
  @Description("A call finished")
  @StackTrace(false)
  static final class CallEvent extends TimedEvent {
    @Label("Binding")
    String binding = "";

    @Label("Kernel")
    String kernel = "";

    @Label("Calling Thread")
    String caller = "";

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
  @StackTrace(false)
  static final class TransferEvent extends TimedEvent {
    @Label("Direction")
    String direction = "";

    @Label("Kernel")
    String kernel = "";

    @Label("Parameter")
    String parameter = "";

    @Label("Size")
    @DataAmount
    long bytes;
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
