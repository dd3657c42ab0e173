package io.kernelbind.soak;

import com.aparapi.Kernel;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.Kept;
import io.kernelbind.KernelMethod;
import io.kernelbind.Over;
import io.kernelbind.Parallel;
import io.kernelbind.Source;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The tasks whose kernels are in Java: methods, lambdas and subclasses of Aparapi's kernel. */
final class JavaLoad implements AutoCloseable {
  @Source(java = JavaLoad.class)
  interface Adder extends Binding {
    int[] add(@Over int[] in, int amount);
  }

  private record Step(int amount) {}

  private final Device device;
  private final Adder adder;
  private final Parallel shared;

  JavaLoad(Device device) {
    this.device = device;
    adder = device.bind(Adder.class);
    shared = Parallel.on(device);
    // Each lambda builds at its first use, which must not look like growth.
    tasks().forEach(task -> task.accept(new Random(0)));
  }

  List<Consumer<Random>> tasks() {
    return List.of(
        this::method,
        random -> lambda(shared, random),
        this::ownParallel,
        this::objects,
        this::keptAndSummed,
        this::badIndex,
        JavaLoad::subclass);
  }

  @KernelMethod
  static void add(int[] in, int amount, int[] out) {
    out[Item.globalId(0)] = in[Item.globalId(0)] + amount;
  }

  private void method(Random random) {
    int[] in = MixedLoad.numbers(random);
    MixedLoad.check(in, 8, adder.add(in, 8));
  }

  private static void lambda(Parallel parallel, Random random) {
    int[] in = MixedLoad.numbers(random);
    int[] out = new int[in.length];
    int amount = random.nextInt();
    parallel.forEach(in.length, i -> out[i] = in[i] + amount);
    MixedLoad.check(in, amount, out);
  }

  private void ownParallel(Random random) {
    try (Parallel parallel = Parallel.on(device)) {
      lambda(parallel, random);
    }
  }

  private void objects(Random random) {
    int[] in = random.ints(1 + random.nextInt(500)).toArray();
    Step[] steps = IntStream.of(in).mapToObj(Step::new).toArray(Step[]::new);
    shared.forEach(steps.length, i -> steps[i] = new Step(steps[i].amount + 9));
    MixedLoad.check(in, 9, Arrays.stream(steps).mapToInt(Step::amount).toArray());
  }

  private void keptAndSummed(Random random) {
    int[] in = MixedLoad.numbers(random);
    int[] out = in.clone();
    try (Kept kept = shared.keep(out)) {
      shared.batch(() -> shared.forEach(out.length, i -> out[i] += 10));
      if (shared.sumLong(out.length, i -> out[i] - in[i]) != 10L * in.length) {
        throw new AssertionError("a lambda's sum is wrong");
      }
      kept.download();
    }
    MixedLoad.check(in, 10, out);
  }

  private void badIndex(Random random) {
    int[] in = MixedLoad.numbers(random);
    try {
      shared.forEach(in.length, i -> in[i] = in[i + 1]);
    } catch (ArrayIndexOutOfBoundsException expected) {
      return;
    }
    throw new AssertionError("a lambda read past its array");
  }

  /** Half of them are never disposed of, as in many programs. */
  private static void subclass(Random random) {
    int[] in = random.ints(64L * (1 + random.nextInt(100))).toArray();
    int[] out = new int[in.length];
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            out[getGlobalId()] = in[getGlobalId()] + 11;
          }
        };
    kernel.execute(com.aparapi.Range.create(in.length, 64));
    MixedLoad.check(in, 11, out);
    if (random.nextBoolean()) {
      kernel.dispose();
    }
  }

  @Override
  public void close() {
    Kernel.invalidateCaches();
    shared.close();
    adder.dispose();
  }
}
