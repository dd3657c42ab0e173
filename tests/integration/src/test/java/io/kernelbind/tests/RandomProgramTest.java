package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.HostArray;
import io.kernelbind.InOut;
import io.kernelbind.Parallel;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Threads bind, call, batch, dispose, interrupt and collect at random, and every array must agree
 * with a model in plain Java. The seed fixes each thread's choices, but not their interleaving.
 */
@Witnessed
class RandomProgramTest {
  private static final int THREADS = 8;
  private static final int STEPS = Scale.of(600, 10_000);
  private static final List<String> WAYS =
      List.of("", "in-place", "shared", "mapped", "staged", "chunked", "registered");

  static Stream<Arguments> programs() {
    List<Jdk> jdks = Jdk.all();
    return IntStream.range(0, Scale.of(2, 12))
        .mapToObj(
            seed ->
                Arguments.of(
                    seed,
                    jdks.get(seed % jdks.size()),
                    (seed + seed / 2) % 2 == 0 ? "gpu;nv_buffers" : ""));
  }

  @ParameterizedTest(name = "seed {0}, {1} {2}")
  @MethodSource("programs")
  void everyArrayAgreesWithTheModel(int seed, Jdk jdk, String disguise) {
    Jvm jvm = Jvm.of(World.class, seed).on(jdk).witness(disguise).uncheckedJni();
    assertThat(jvm.flags("-XX:+UseG1GC").succeed()).doesNotContain("Exception in thread");
  }

  /** A binding that any thread may use or dispose of, and how far its disposal has come. */
  private static final class Shared {
    final Mixer mixer = Mixer.bind();
    volatile boolean closing;
    volatile boolean closed;

    void dispose() {
      closing = true;
      mixer.dispose();
      closed = true;
    }
  }

  /** A Java, device or host array, and what it should hold once all calls so far have ended. */
  private static final class Variable {
    final Object memory;
    final int[] model;

    Variable(Object memory, int length) {
      this.memory = memory;
      this.model = new int[length];
    }

    void check() {
      int[] found = memory instanceof DeviceArray<?> array ? (int[]) array.read() : (int[]) memory;
      assertThat(Arrays.mismatch(found, model))
          .as("first wrong element of %s", memory)
          .isEqualTo(-1);
    }

    void dispose() {
      if (memory instanceof DeviceArray<?> array) {
        array.dispose();
      }
    }
  }

  interface Maths extends Binding {
    @Each("(x, k) -> { x ^= k + index; }")
    void scramble(@InOut int[] x, int k);

    @Each("(x, k) -> { x ^= k + index; }")
    void scramble(@InOut DeviceArray<int[]> x, int k);

    @Each("x -> x")
    DeviceArray<int[]> copy(DeviceArray<int[]> x);
  }

  static final class AddIndices extends Kernel {
    private final int[] x;

    AddIndices(int[] x) {
      this.x = x;
    }

    @Override
    public void run() {
      x[getGlobalId()] += getGlobalId();
    }
  }

  /** What the threads share. */
  static final class World {
    final Device device = Device.best();
    final int length;
    final AtomicReferenceArray<Shared> bindings = new AtomicReferenceArray<>(3);
    final AtomicReferenceArray<Thread> threads = new AtomicReferenceArray<>(THREADS);
    final Device isolated = device.isolated();
    final Algorithms algorithms = Algorithms.on(device);
    final Parallel parallel = Parallel.on(device);

    /** A plain one, one in a helper process, and one that splits every call. */
    final List<Maths> maths =
        new ArrayList<>(List.of(device.bind(Maths.class), isolated.bind(Maths.class)));

    final LongAdder made = new LongAdder();
    final LongAdder refused = new LongAdder();

    /** Threads take turns to start calls on it, and do not wait for them in their turn. */
    final Variable baton;

    World(int seed) {
      length = seed % 3 == 2 ? 40_003 : 3001;
      System.setProperty("kernelbind.check", "true");
      maths.add(device.bind(Maths.class));
      System.clearProperty("kernelbind.check");
      baton = new Variable(device.allocate(int[].class, length), length);
      for (int i = 0; i < bindings.length(); i++) {
        bindings.set(i, new Shared());
      }
    }

    public static void main(String[] args) throws InterruptedException {
      int seed = Integer.parseInt(args[0]);
      World world = new World(seed);
      Threads.run(
          THREADS, number -> new Actor(world, new Random(100L * seed + number)).act(number));

      assertThat(world.made.sum()).isGreaterThan(STEPS);
      assertThat(world.refused.sum()).isPositive();
      world.baton.check();
      world.baton.dispose();
      world.maths.forEach(Binding::dispose);
      world.algorithms.dispose();
      world.parallel.close();
      Kernel.invalidateCaches();
      world.isolated.trim();
      for (int i = 0; i < world.bindings.length(); i++) {
        world.bindings.get(i).dispose();
      }
      Await.collectingUntil("all is reclaimed", () -> world.device.usage().objects() == 0);
      Witness.assertClean();
    }
  }

  /** One thread's program, over arrays of its own and the baton. */
  private static final class Actor {
    private final World world;
    private final Random random;
    private final List<Variable> variables = new ArrayList<>();
    private final List<CompletableFuture<Void>> futures = new ArrayList<>();

    Actor(World world, Random random) {
      this.world = world;
      this.random = random;
    }

    void act(int number) {
      world.threads.set(number, Thread.currentThread());
      while (variables.size() < 5) {
        variables.add(newVariable());
      }
      for (int step = 0; step < STEPS; step++) {
        step();
      }
      check();
      variables.forEach(Variable::dispose);
    }

    private void step() {
      Collections.shuffle(variables, random);
      Shared binding = anyBinding();
      switch (random.nextInt(23)) {
        case 0, 1, 2, 3 -> mix(binding, variables.get(2), false);
        case 4, 5, 6 -> mix(binding, variables.get(2), true);
        case 7, 8 -> {
          synchronized (world.baton) {
            mix(binding, world.baton, random.nextInt(4) > 0);
          }
        }
        case 9, 10 -> batch();
        case 11, 12 -> check();
        case 13 -> variables.set(0, newVariable()).dispose();
        case 14 -> rebind(Shared::dispose);
        case 15 -> {
          binding.dispose();
          mix(binding, variables.get(2), random.nextBoolean());
          rebind(Shared::dispose);
        }
        case 16 -> {
          Thread other = world.threads.get(random.nextInt(THREADS));
          (other == null ? Thread.currentThread() : other).interrupt();
        }
        case 17 -> {
          Thread.currentThread().interrupt();
          mix(binding, variables.get(2), false);
          assertThat(Thread.interrupted()).as("the interrupt is kept").isTrue();
        }
        case 18 -> world.device.trim();
        case 19, 20, 21 -> useAnotherFeature(variables.get(0));
        default -> {
          rebind(forgotten -> {});
          if (random.nextInt(10) == 0) {
            System.gc();
          }
        }
      }
    }

    /** Background calls on the variable may still be under way. */
    @SuppressWarnings("unchecked")
    private void useAnotherFeature(Variable x) {
      DeviceArray<int[]> onDevice =
          x.memory instanceof int[] ? null : (DeviceArray<int[]>) x.memory;
      switch (random.nextInt(8)) {
        case 0 -> {
          if (onDevice == null) {
            world.algorithms.sort((int[]) x.memory);
          } else {
            world.algorithms.sort(onDevice);
          }
          Arrays.sort(x.model);
        }
        case 1 -> {
          if (onDevice == null) {
            world.algorithms.inclusiveScan((int[]) x.memory);
          } else {
            world.algorithms.inclusiveScan(onDevice);
          }
          Arrays.parallelPrefix(x.model, Integer::sum);
        }
        case 2 -> {
          try (Scope scope = world.device.scope()) {
            DeviceArray<int[]> copy = world.maths.get(0).copy(scope.upload(x.model));
            if (!world.device.isIsolated()) {
              world
                  .device
                  .borrow(copy, onDevice == null || onDevice instanceof HostArray ? copy : onDevice)
                  .close();
            }
            assertThat(world.algorithms.sum(copy))
                .isEqualTo(IntStream.of(x.model).asLongStream().sum());
          }
        }
        case 3, 4 -> {
          if (x.memory instanceof int[] array) {
            addIndices(array);
            Arrays.setAll(x.model, i -> x.model[i] + i);
          }
        }
        default -> {
          int k = random.nextInt();
          if (onDevice == null) {
            world.maths.get(random.nextInt(3)).scramble((int[]) x.memory, k);
          } else {
            world.maths.get(2 * random.nextInt(2)).scramble(onDevice, k);
          }
          Arrays.setAll(x.model, i -> x.model[i] ^ (k + i));
        }
      }
    }

    private void addIndices(int[] x) {
      if (random.nextBoolean()) {
        world.parallel.forEach(x.length, i -> x[i] += i);
      } else {
        new AddIndices(x).execute(x.length);
      }
    }

    private Shared anyBinding() {
      return world.bindings.get(random.nextInt(world.bindings.length()));
    }

    private void rebind(Consumer<Shared> fate) {
      System.setProperty("kernelbind.transfer", WAYS.get(random.nextInt(WAYS.size())));
      int first = random.nextInt(world.bindings.length());
      int closing =
          IntStream.range(0, world.bindings.length())
              .filter(index -> world.bindings.get(index).closing)
              .findFirst()
              .orElse(first);
      fate.accept(world.bindings.getAndSet(closing, new Shared()));
    }

    private Variable newVariable() {
      int[] values = random.ints(world.length).toArray();
      DeviceArray<int[]> array =
          switch (random.nextInt(4)) {
            case 0 -> world.device.allocate(int[].class, world.length);
            case 1 -> world.device.allocateHost(int[].class, world.length);
            default -> null;
          };
      Variable variable = new Variable(array == null ? values : array, world.length);
      System.arraycopy(values, 0, variable.model, 0, values.length);
      if (array != null) {
        array.write(values);
      }
      return variable;
    }

    /** A call must work before its binding's disposal has begun, and be refused after it. */
    private void mix(Shared binding, Variable both, boolean background) {
      Variable in = variables.get(0);
      Variable out = variables.get(1);
      int n = world.length;
      int salt = random.nextInt();
      boolean closed = binding.closed;
      try {
        if (background) {
          futures.add(
              binding.mixer.start(Everyday.over(n), in.memory, out.memory, both.memory, n, salt));
        } else {
          binding.mixer.mix(Everyday.over(n), in.memory, out.memory, both.memory, n, salt);
        }
      } catch (IllegalStateException e) {
        if (!binding.closing || !e.getMessage().contains("disposed")) {
          throw e;
        }
        world.refused.increment();
        return;
      }
      assertThat(closed).as("a disposed binding took a call").isFalse();
      Mixer.model(in.model, out.model, both.model, salt);
      world.made.increment();
    }

    /**
     * An abandoned batch leaves Java arrays as they were, and device arrays as it has made them.
     */
    private void batch() {
      boolean abandon = random.nextInt(4) == 0;
      List<Variable> onHeap = variables.stream().filter(it -> it.memory instanceof int[]).toList();
      List<int[]> before = onHeap.stream().map(it -> it.model.clone()).toList();
      try {
        world.device.batch(
            () -> {
              for (int calls = random.nextInt(5); calls > 0; calls--) {
                Collections.shuffle(variables, random);
                mix(anyBinding(), variables.get(2), false);
              }
              if (abandon) {
                throw new ArithmeticException();
              }
            });
      } catch (ArithmeticException abandoned) {
        for (int i = 0; i < onHeap.size(); i++) {
          System.arraycopy(before.get(i), 0, onHeap.get(i).model, 0, world.length);
        }
      }
    }

    private void check() {
      futures.forEach(CompletableFuture::join);
      futures.clear();
      variables.forEach(Variable::check);
    }
  }
}
