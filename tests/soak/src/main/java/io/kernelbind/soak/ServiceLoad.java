package io.kernelbind.soak;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.signal.Fft;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The tasks that use short methods, scopes, split calls, loans, algorithms and a helper process.
 */
final class ServiceLoad implements AutoCloseable {
  interface Maths extends Binding {
    @Each("(x, k) -> x + k")
    int[] plus(int[] x, int k);

    @Each("(x, k) -> x + k")
    DeviceArray<int[]> plus(DeviceArray<int[]> x, int k);

    @Reduce("x -> x")
    long sum(DeviceArray<int[]> x);
  }

  private final Device device;
  private final Device isolated;
  private final Algorithms algorithms;
  private final Fft fft;
  private final Maths maths;
  private final Maths inPieces;
  private final Maths inHelper;

  ServiceLoad(Device device) {
    this.device = device;
    isolated = device.isolated();
    algorithms = Algorithms.on(device);
    fft = Fft.on(device);
    maths = device.bind(Maths.class);
    inHelper = isolated.bind(Maths.class);
    // Checked mode splits calls of any size.
    String check = System.setProperty("kernelbind.check", "true");
    inPieces = device.bind(Maths.class);
    System.setProperty("kernelbind.check", Objects.requireNonNullElse(check, "false"));
    // Each algorithm builds at its first use, which must not look like growth.
    tasks().forEach(task -> task.accept(new Random(0)));
  }

  List<Consumer<Random>> tasks() {
    return List.of(
        random -> call(maths, random.ints(1 + random.nextInt(500)).toArray()),
        random -> call(inPieces, MixedLoad.numbers(random)),
        random -> call(inHelper, MixedLoad.numbers(random)),
        this::scopeAndLoan,
        this::algorithms,
        this::groupsAndRows,
        this::transform);
  }

  private static void call(Maths maths, int[] in) {
    MixedLoad.check(in, 3, maths.plus(in, 3));
  }

  private void scopeAndLoan(Random random) {
    int[] in = MixedLoad.numbers(random);
    try (Scope scope = device.scope()) {
      DeviceArray<int[]> out = maths.plus(scope.upload(in), 7);
      if (!device.isIsolated()) {
        device.borrow(out).close();
      }
      MixedLoad.check(in, 7, out.read());
      require(maths.sum(out) == IntStream.of(in).mapToLong(x -> x + 7).sum(), "a sum");
    }
  }

  private void algorithms(Random random) {
    int[] in = random.ints(2 + random.nextInt(20_000)).toArray();
    int[] kept = algorithms.filter(in, "x -> x > 0 || index < 2");
    algorithms.sort(kept);
    int[] expected =
        IntStream.range(0, in.length)
            .filter(i -> in[i] > 0 || i < 2)
            .map(i -> in[i])
            .sorted()
            .toArray();
    require(Arrays.equals(kept, expected), "a filter or a sort");
  }

  private void groupsAndRows(Random random) {
    int[] in = random.ints(100L * (1 + random.nextInt(200))).toArray();
    int[] keys = random.ints(in.length, 0, 7).toArray();
    long[] sums = new long[7];
    int[] greatest = new int[in.length / 100];
    for (int i = 0; i < in.length; i++) {
      sums[keys[i]] += in[i];
      greatest[i / 100] = i % 100 == 0 ? in[i] : Math.max(greatest[i / 100], in[i]);
    }
    require(Arrays.equals(algorithms.sumByKey(keys, in, 7), sums), "a sum by key");
    require(Arrays.equals(algorithms.byRow(100).max(in), greatest), "a row's maximum");
  }

  /** An impulse has a flat spectrum. */
  private void transform(Random random) {
    float[] z = new float[2 * 64 * (1 + random.nextInt(100))];
    z[0] = z[1] = 1;
    fft.forward(z, 64);
    require(IntStream.range(0, z.length).allMatch(i -> z[i] == (i < 2 * 64 ? 1 : 0)), "an FFT");
  }

  private static void require(boolean right, String what) {
    if (!right) {
      throw new AssertionError(what + " is wrong");
    }
  }

  @Override
  public void close() {
    List.of(maths, inPieces, inHelper).forEach(Binding::dispose);
    algorithms.dispose();
    fft.dispose();
    isolated.trim();
  }
}
