package io.kernelbind.samples.benchmarks;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** Kernelbind's own API. */
final class CoreLibrary implements Library {
  @Source(SOURCE)
  interface Bench extends Binding {
    void twice(Range range, float[] x, @Out float[] y);

    void twice(Range range, DeviceArray<float[]> x, DeviceArray<float[]> y);

    void twice(Range range, HostArray<float[]> x, @Out HostArray<float[]> y);

    /** On a CPU an unmarked host array costs nothing, where an output must be cleared. */
    @Name("twice")
    void twiceInPlace(Range range, HostArray<float[]> x, HostArray<float[]> y);

    @Name("twice")
    CompletableFuture<Void> start(Range range, HostArray<float[]> x, @Out HostArray<float[]> y);

    void rows(Range range, @Out float[] mid, float[] basis, int[] pixels);

    void rows(Range range, DeviceArray<float[]> mid, float[] basis, int[] pixels);

    void columns(Range range, @Out int[] terms, float[] basis, float[] mid);

    void columns(Range range, @Out int[] terms, float[] basis, DeviceArray<float[]> mid);
  }

  private static final int PIPELINE = 16;
  private static final Range BLOCKS = Range.of(8, 8, Frames.BLOCKS).local(8, 8, 1);

  private final Device device;

  /** Takes a device's index or part of its name, or nothing for the best one. */
  CoreLibrary(String name) {
    device = name.isEmpty() ? Device.best() : Device.named(name);
  }

  @Override
  public String deviceName() {
    return device.name();
  }

  @Override
  public boolean isCpu() {
    return device.kind() == Device.Kind.CPU;
  }

  @Override
  public long peakBytes() {
    return device.usage().peakBytes();
  }

  @Override
  public Trial open(Task task, int size) {
    return switch (task) {
      case RESIDENT_CALL -> resident(size);
      case LOAD -> load(LargeSource.text(size));
      case HOST_CALL -> hostCalls(1, size, false);
      case HOST_CALLS -> hostCalls(PIPELINE, size, false);
      case BACKGROUND_CALLS -> hostCalls(PIPELINE, size, true);
      case OVER_CALL,
          EACH_CALL,
          RESIDENT_EACH,
          RESIDENT_SUM,
          RESIDENT_COPY,
          STREAM_EACH,
          STREAM_SUM ->
          new ExpressionTrials(device).open(task, size);
      case SPLIT_CALL,
          SPLIT_HOST_CALL,
          SPLIT_SEGMENTS,
          BUDGETED_SEGMENTS,
          ONE_DEVICE,
          ALL_DEVICES ->
          new SplitTrials(device).open(task, size);
      case SUM,
          MIN,
          SCAN,
          HISTOGRAM,
          FILTER,
          SORT,
          SORT_PAIRS,
          BY_KEY,
          MEDIAN,
          ROW_SUMS,
          ARRAY_SCAN,
          ARRAY_FILTER,
          ARRAY_SORT,
          JDK_SCAN,
          JDK_FILTER,
          JDK_SORT ->
          new AlgorithmTrials(device, size).open(task);
      case FFT -> SignalTrials.resident(device, Transform.ALL.get(size));
      case ARRAY_FFT -> SignalTrials.onJavaArray(device, Transform.ALL.get(size));
      case JTRANSFORMS_FFT -> SignalTrials.jtransforms(Transform.ALL.get(size));
      case GAUSSIAN_BLUR -> SignalTrials.blur(device, size);
      case GRADIENTS -> new Gradients(device, size).open();
      case JAVA_CALL -> JavaTrials.call(device, size);
      case JAVA_CLASSIC, C_CLASSIC, FAST_JAVA_CLASSIC, FAST_C_CLASSIC ->
          JavaTrials.classic(device, task, Classic.numbered(size));
      case LAMBDA_CALL,
          JVM_CALL,
          STREAM_CALL,
          KEPT_EACH,
          KEPT_SUM,
          LAMBDA_CLASSIC,
          JVM_CLASSIC,
          STREAM_CLASSIC,
          LAMBDA_PATHS,
          STREAM_PATHS,
          LAMBDA_OPTIONS,
          STREAM_OPTIONS ->
          LambdaTrials.open(device, task, size);
      case TRANSLATE -> Translation.of(device, size).warm();
      case COLD_TRANSLATE -> Translation.of(device, size).cold();
      case FRAME_BATCHED -> Frames.trial(size, Frames.ROUND, BatchedEncoder::new);
      default -> new ArrayTrials(() -> new Bound(device.bind(Bench.class))).open(task, size);
    };
  }

  /** Another folder for headers makes the program new to us, and leaves its text the same. */
  private Trial load(String source) {
    Bench keepsTheContext = device.bind(Bench.class);
    var loads = new AtomicInteger();
    Runnable load =
        () -> device.load(Program.of(source).option("-I " + loads.incrementAndGet())).dispose();
    return new Trial(1, device::trim, load, keepsTheContext::dispose);
  }

  private Trial resident(int length) {
    Bench bench = device.bind(Bench.class);
    DeviceArray<float[]> x = device.allocate(float[].class, length);
    DeviceArray<float[]> y = device.allocate(float[].class, length);
    float[] input = Doubling.input(length);
    x.write(input);
    Range range = Range.of(length).local(GROUP);
    return new Trial(
        1,
        () -> bench.twice(range, x, y),
        () -> {
          try (bench;
              x;
              y) {
            Doubling.check(input, y.read());
          }
        });
  }

  private Trial hostCalls(int count, int length, boolean background) {
    Bench bench = device.bind(Bench.class);
    List<HostPair> pairs = Stream.generate(() -> hostPair(length)).limit(count).toList();
    Runnable work = hostWork(bench, Range.of(length).local(GROUP), pairs, background);
    return new Trial(
        count,
        work,
        () -> {
          for (HostPair pair : pairs) {
            Doubling.verify(
                pair.x().bytes().asFloatBuffer(), pair.y().bytes().asFloatBuffer(), work);
            Pulse.beat();
          }
          for (HostPair pair : pairs) {
            pair.x().dispose();
            pair.y().dispose();
          }
          bench.dispose();
        });
  }

  private Runnable hostWork(Bench bench, Range range, List<HostPair> pairs, boolean background) {
    if (background) {
      return () ->
          pairs.stream()
              .map(pair -> bench.start(range, pair.x(), pair.y()))
              .toList()
              .forEach(CompletableFuture::join);
    }
    if (pairs.size() == 1 && isCpu()) {
      return () -> bench.twiceInPlace(range, pairs.get(0).x(), pairs.get(0).y());
    }
    return () -> pairs.forEach(pair -> bench.twice(range, pair.x(), pair.y()));
  }

  private HostPair hostPair(int length) {
    HostArray<float[]> x = device.allocateHost(float[].class, length);
    Doubling.fill(x.bytes().asFloatBuffer());
    return new HostPair(x, device.allocateHost(float[].class, length));
  }

  private record HostPair(HostArray<float[]> x, HostArray<float[]> y) {}

  private record Bound(Bench bench) implements ArrayTrials.Bound {
    @Override
    public Runnable twice(float[] x, float[] y, int group) {
      Range range = Range.of(x.length).local(group);
      return () -> bench.twice(range, x, y);
    }

    @Override
    public void transform(ArrayTrials.Frame frame) {
      bench.rows(BLOCKS, frame.mid, frame.basis, frame.pixels);
      bench.columns(BLOCKS, frame.terms, frame.basis, frame.mid);
    }

    @Override
    public void dispose() {
      bench.dispose();
    }
  }

  private final class BatchedEncoder implements Frames.Encoder {
    private final Bench bench = device.bind(Bench.class);
    private final int[] pixels = new int[Frames.SAMPLES];
    private final float[] basis = Frames.basis();
    private final DeviceArray<float[]> mid = device.allocate(float[].class, Frames.SAMPLES);
    private final int[] terms = new int[Frames.SAMPLES];

    @Override
    public IntUnaryOperator encode(int[] video, int offset) {
      System.arraycopy(video, offset, pixels, 0, pixels.length);
      device.batch(
          () -> {
            bench.rows(BLOCKS, mid, basis, pixels);
            bench.columns(BLOCKS, terms, basis, mid);
          });
      return index -> terms[index];
    }

    @Override
    public void dispose() {
      mid.dispose();
      bench.dispose();
    }
  }
}
