package io.kernelbind.internal.telemetry;

import io.kernelbind.KernelbindMXBean;
import io.kernelbind.Usage;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;

/** Shows the devices' usage and the totals of {@link Telemetry} over JMX. Thread-safe. */
final class Bean implements KernelbindMXBean {
  @Override
  public long getRestarts() {
    return Telemetry.restarts().count();
  }

  @Override
  public String getLastRestartCause() {
    return Telemetry.restarts().lastCause();
  }

  @Override
  public long getObjects() {
    return sum(usage -> usage.objects());
  }

  @Override
  public long getIdleObjects() {
    return sum(usage -> usage.idleObjects());
  }

  @Override
  public long getBytes() {
    return sum(usage -> usage.bytes());
  }

  @Override
  public long getIdleBytes() {
    return sum(usage -> usage.idleBytes());
  }

  @Override
  public long getPeakBytes() {
    return sum(Usage::peakBytes);
  }

  @Override
  public Map<String, Long> getObjectsByKind() {
    var objects = new TreeMap<String, Long>();
    for (Usage.Kind kind : Usage.Kind.values()) {
      objects.put(kind.name(), sum(usage -> usage.objects(kind)));
    }
    return objects;
  }

  @Override
  public Map<String, Long> getBytesByDevice() {
    var bytes = new TreeMap<String, Long>();
    for (DeviceContext device : DeviceContext.all()) {
      bytes.merge(device.toString(), device.usage().bytes(), Long::sum);
    }
    return bytes;
  }

  @Override
  public long getCalls() {
    return Telemetry.CALLS.values().stream().mapToLong(LongAdder::sum).sum();
  }

  @Override
  public Map<String, Long> getCallsByKernel() {
    var counts = new TreeMap<String, Long>();
    Telemetry.CALLS.forEach((kernel, count) -> counts.put(kernel, count.sum()));
    return counts;
  }

  @Override
  public long getBytesUp() {
    return Telemetry.BYTES_UP.sum();
  }

  @Override
  public long getBytesDown() {
    return Telemetry.BYTES_DOWN.sum();
  }

  @Override
  public long getBuilds() {
    return Telemetry.BUILDS.sum();
  }

  @Override
  public long getLeaks() {
    return Telemetry.LEAKS.sum();
  }

  private static long sum(ToLongFunction<Usage> figure) {
    return DeviceContext.all().stream().map(DeviceContext::usage).mapToLong(figure).sum();
  }
}
