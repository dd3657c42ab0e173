package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.List;
import java.util.Locale;

/** One finished call. Times are on the clock of {@link System#nanoTime}. */
public record CallRecord(
    DeviceContext device,
    String kernel,
    String threadName,
    long threadId,
    long start,
    long end,
    long waited,
    long bytesUp,
    long bytesDown,
    List<Event> events) {
  /** One step of a call. Its label is the kernel's name, or that of the parameter that moved. */
  public record Event(
      Step step,
      String label,
      long bytes,
      long queue,
      long queued,
      long submit,
      long start,
      long end) {}

  static String word(Step step) {
    return step.name().toLowerCase(Locale.ROOT);
  }
}
