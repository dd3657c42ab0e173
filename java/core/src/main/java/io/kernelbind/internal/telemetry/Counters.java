package io.kernelbind.internal.telemetry;

import io.kernelbind.KernelbindMXBean;
import io.kernelbind.Usage;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;

/** The totals of all bindings, open or disposed, as the MXBean shows them. Thread-safe. */
final class Counters implements KernelbindMXBean {
  /** Generated kernels may have endless names. */
  private static final int MOST_NAMES = 1000;

  private final Map<String, LongAdder> calls = new ConcurrentHashMap<>();
  private final LongAdder bytesUp = new LongAdder();
  private final LongAdder bytesDown = new LongAdder();
  private final LongAdder builds = new LongAdder();
  private final LongAdder leaks = new LongAdder();

  private final LongAdder restarts = new LongAdder();
  private volatile String lastRestartCause = "";

  /** Run before restarts are read, since only the native library sees them happen. */
  private final Runnable takeRestarts;

  Counters(Runnable takeRestarts) {
    this.takeRestarts = takeRestarts;
  }

  void restarted(String cause) {
    lastRestartCause = cause;
    restarts.increment();
  }

  @Override
  public long getRestarts() {
    takeRestarts.run();
    return restarts.sum();
  }

  @Override
  public String getLastRestartCause() {
    takeRestarts.run();
    return lastRestartCause;
  }

  void called(CallRecord call) {
    LongAdder count = calls.get(call.kernel());
    if (count == null) {
      String name = calls.size() < MOST_NAMES ? call.kernel() : "(others)";
      count = calls.computeIfAbsent(name, unused -> new LongAdder());
    }
    count.increment();
    bytesUp.add(call.bytesUp());
    bytesDown.add(call.bytesDown());
  }

  void built() {
    builds.increment();
  }

  void leaked() {
    leaks.increment();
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
    return calls.values().stream().mapToLong(LongAdder::sum).sum();
  }

  @Override
  public Map<String, Long> getCallsByKernel() {
    var counts = new TreeMap<String, Long>();
    calls.forEach((kernel, count) -> counts.put(kernel, count.sum()));
    return counts;
  }

  @Override
  public long getBytesUp() {
    return bytesUp.sum();
  }

  @Override
  public long getBytesDown() {
    return bytesDown.sum();
  }

  @Override
  public long getBuilds() {
    return builds.sum();
  }

  @Override
  public long getLeaks() {
    return leaks.sum();
  }

  private static long sum(ToLongFunction<Usage> figure) {
    return DeviceContext.all().stream().map(DeviceContext::usage).mapToLong(figure).sum();
  }
}
