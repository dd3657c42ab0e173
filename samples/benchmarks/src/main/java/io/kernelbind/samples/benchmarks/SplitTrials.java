package io.kernelbind.samples.benchmarks;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.HostArray;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Split;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;

/** The tasks for split calls. */
final class SplitTrials {
  @Source(Library.SOURCE)
  interface Pieces extends Binding {
    void twice(Range range, @Split Object x, @Split @Out Object y);
  }

  interface Heavy extends Binding {
    @Each(
        "x -> { uint n = as_uint(x); for (int i = 0; i < 300; i++) n = (n ^ n >> 7) * 5 + 1; return"
            + " n == 7 ? 0 : 2 * x; }")
    float[] twice(float[] x);
  }

  /** The floats at the end of a segment that are filled and checked. */
  private static final int SAMPLE = 1 << 20;

  private final Device device;
  private final Scope scope;

  SplitTrials(Device device) {
    this.device = device;
    this.scope = device.scope();
  }

  Trial open(Task task, int length) {
    return switch (task) {
      case SPLIT_CALL -> {
        float[] x = Doubling.input(length);
        float[] y = new float[length];
        yield trial(call(x, y, length), FloatBuffer.wrap(x), FloatBuffer.wrap(y));
      }
      case SPLIT_HOST_CALL -> {
        HostArray<float[]> x = scope.allocateHost(float[].class, length);
        HostArray<float[]> y = scope.allocateHost(float[].class, length);
        yield trial(
            call(x, y, length),
            Doubling.fill(x.bytes().asFloatBuffer()),
            y.bytes().asFloatBuffer());
      }
      case ONE_DEVICE -> heavy(List.of(device), length);
      case ALL_DEVICES ->
          heavy(Device.all().stream().filter(it -> it.kind() == device.kind()).toList(), length);
      default -> segments(length, task == Task.BUDGETED_SEGMENTS ? "256m" : "");
    };
  }

  private Runnable call(Object x, Object y, int length) {
    Pieces pieces = scope.bind(Pieces.class);
    Range range = Range.of(length).local(Library.GROUP);
    return () -> pieces.twice(range, x, y);
  }

  private Trial trial(Runnable call, FloatBuffer x, FloatBuffer y) {
    return new Trial(
        1,
        call,
        () -> {
          try (scope) {
            Doubling.verify(x, y, call);
          }
        });
  }

  private static Trial heavy(List<Device> devices, int length) {
    Heavy heavy = Device.bind(devices, Heavy.class);
    float[] x = Doubling.input(length);
    return new Trial(
        1,
        () -> heavy.twice(x),
        () -> {
          try (heavy) {
            Doubling.check(x, heavy.twice(x));
          }
        });
  }

  private Trial segments(int length, String budget) {
    System.setProperty("kernelbind.memory", budget);
    try {
      Class<?> arenas = Class.forName("java.lang.foreign.Arena");
      Object arena = arenas.getMethod("global").invoke(null);
      Method allocate = arenas.getMethod("allocate", long.class);
      Object x = allocate.invoke(arena, 4L * length);
      Object y = allocate.invoke(arena, 4L * length);
      Trial trial = trial(call(x, y, length), Doubling.fill(end(x, length)), end(y, length));
      return new Trial(
          1,
          trial.work(),
          () -> {
            trial.finish().run();
            if (device.usage().peakBytes() > device.memoryBudget()) {
              throw new WrongResult("the peak", device.usage().peakBytes(), device.memoryBudget());
            }
          });
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("segments need JDK 22", e);
    }
  }

  private static FloatBuffer end(Object segment, int length) throws ReflectiveOperationException {
    Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
    Object part = segments.getMethod("asSlice", long.class).invoke(segment, 4L * (length - SAMPLE));
    return ((ByteBuffer) segments.getMethod("asByteBuffer").invoke(part))
        .order(ByteOrder.nativeOrder())
        .asFloatBuffer();
  }
}
