package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.DeviceImage;
import io.kernelbind.Each;
import io.kernelbind.HostArray;
import io.kernelbind.InOut;
import io.kernelbind.Kernels;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Sampler;
import io.kernelbind.Scope;
import io.kernelbind.Usage;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever driver call fails, the result is right or an exception, and nothing is lost. */
@Witnessed
@EnabledOnOs(OS.LINUX)
@InProcess("it isolates a device itself")
class FaultSweepTest {
  private static final String AS_GPU = "gpu;nv_buffers";
  private static final int SMALL = 1000;

  /** More chunks than the chunked way has slabs. */
  private static final int LARGE = 50_000;

  /** From JDK 22 on, a CPU device works on pinned arrays in place. */
  @Test
  void onTheDeviceAsItIs() {
    Jvm jvm = Jvm.of(Sweeping.class, "").on(Jdk.newest()).witness("");
    System.out.print(jvm.flags("-XX:+UseG1GC").succeed());
  }

  /** Only unchecked JNI lets an array be registered. Before JDK 22 a lost pin stops collection. */
  @Test
  void onAGpu() {
    Jvm jvm = Jvm.of(Sweeping.class, AS_GPU).on(Jdk.all().get(0)).witness(AS_GPU).uncheckedJni();
    System.out.print(jvm.flags("-XX:+UseG1GC").succeed());
  }

  @Test
  void inAHelperProcess() {
    System.out.print(
        Jvm.of(InAHelper.class).witness("").environment("KERNELBIND_ISOLATE", true).succeed());
  }

  static class InAHelper {
    public static void main(String[] args) {
      System.setProperty("kernelbind.linger", "3600");
      Sweeping.SWEEP.of("isolated batch", Mixer::bind, Sweeping::batch);
      System.out.println(Sweeping.SWEEP.runs + " runs");
    }
  }

  interface SplitMixer extends Mixer {
    @Reduce("x -> x + index")
    long total(short[] x);

    @Each("x -> x = index")
    CompletableFuture<Void> number(@Out int[] x);

    @Reduce("x -> x")
    int first(@InOut IntBuffer x);

    @Each("x -> x + 1")
    DeviceArray<int[]> next(DeviceArray<int[]> x);
  }

  static class Sweeping {
    static final List<String> CPU_WAYS = List.of("in-place", "shared");
    static final List<String> GPU_WAYS =
        List.of("shared", "mapped", "staged", "chunked", "registered");
    static final Sweep SWEEP = new Sweep();
    static long mostRegistered;

    public static void main(String[] args) {
      boolean gpu = args[0].equals(AS_GPU);
      // What drains by itself would take some of the faults.
      System.setProperty("kernelbind.linger", "3600");
      for (String way : gpu ? GPU_WAYS : CPU_WAYS) {
        Mixture mixture = new Mixture(way.equals("chunked") ? LARGE : SMALL);
        // It takes a second call for the arrays to be registered on their way up.
        int calls = way.equals("registered") ? 2 : 1;
        with("transfer", way, mixer -> call(mixer, mixture, calls));
      }
      SWEEP.of("batch", Mixer::bind, Sweeping::batch);
      SWEEP.of("background", Mixer::bind, Sweeping::background);
      SWEEP.of("split", () -> withBudget(gpu), Sweeping::split);
      System.clearProperty("kernelbind.memory");
      System.clearProperty("kernelbind.transfer");
      SWEEP.of(
          "scope and loan", () -> Device.best().bind(SplitMixer.class), Sweeping::scopeAndLoan);
      SWEEP.of("arrays", Mixer::bind, Sweeping::arrays);
      SWEEP.of("images", Mixer::bind, Sweeping::images);
      SWEEP.of("disposal", Mixer::bind, keeper -> disposal());
      if (gpu) {
        boolean registers = Drivers.isPoclOrNvidia(Device.best());
        assertThat(mostRegistered > 0).as("arrays were registered").isEqualTo(registers);
        assertThat(SWEEP.struck).contains("clEnqueueMapBuffer", "clEnqueueUnmapMemObject");
        // It fails with no status, and a buffer made without it would not be coherent.
        assertThat(SWEEP.struck).doesNotContain("clGetExtensionFunctionAddressForPlatform");
      } else {
        with("transfer", "in-place", Sweeping::directBuffers);
        with("check", "true", mixer -> new Mixture(SMALL).mix(mixer).check());
        Program profiled = Program.of(Mixer.class).profiled();
        SWEEP.of("profiled", () -> Device.best().bind(Mixer.class, profiled), Sweeping::batch);
        SWEEP.fromNothing("algorithms", 97, Sweeping::algorithms);
        SWEEP.fromNothing("binding", 4, () -> binding("int"));
        SWEEP.fromNothing("binding with a probe", 29, () -> binding("word"));
        assertThat(SWEEP.struck).contains("clGetKernelArgInfo", "clGetEventProfilingInfo");
      }
      assertThat(SWEEP.struck)
          .contains("clCreateImage", "clCreateSubBuffer", "clReleaseKernel", "clWaitForEvents");
      var garbage = new WeakReference<>(new Object());
      Await.collectingUntil("no pin stops the collector", () -> garbage.refersTo(null));
      System.out.println(SWEEP.runs + " runs failed " + SWEEP.struck.size() + " functions");
    }

    static void with(String setting, String value, Consumer<Mixer> scenario) {
      System.setProperty("kernelbind." + setting, value);
      SWEEP.of(setting + "=" + value, Mixer::bind, scenario);
      System.clearProperty("kernelbind." + setting);
    }

    static void call(Mixer mixer, Mixture mixture, int calls) {
      mixture.renew();
      for (int i = 0; i < calls; i++) {
        mixture.mix(mixer).check();
      }
      long registered = Device.best().usage().objects(Usage.Kind.PINNED_ARRAY);
      mostRegistered = Math.max(mostRegistered, registered);
    }

    static Mixer withBudget(boolean gpu) {
      System.setProperty("kernelbind.memory", "40k");
      System.setProperty("kernelbind.transfer", gpu ? "staged" : "shared");
      return Device.best().bind(SplitMixer.class);
    }

    /** A reduction in pieces, and a call in pieces that is cancelled. */
    static void split(Mixer mixer) {
      var splitting = (SplitMixer) mixer;
      assertThat(splitting.total(new short[21_000])).isEqualTo(21_000L * 20_999 / 2);
      int[] x = new int[10_300];
      splitting.number(x).cancel(false);
      // This waits for the cancelled call, whose array it is given.
      assertThat(splitting.first(IntBuffer.wrap(x, 0, 1))).isZero();
    }

    static void scopeAndLoan(Mixer mixer) {
      try (Scope scope = Device.best().scope()) {
        DeviceArray<int[]> next =
            ((SplitMixer) mixer).next(scope.upload(new int[] {1, 2, 3}).slice(1, 2));
        Device.best().borrow(next).close();
        assertThat(next.read()).containsExactly(3, 4);
      }
    }

    static void algorithms() {
      try (var algorithms = Algorithms.on(Device.best())) {
        assertThat(algorithms.topK(new int[] {1, 3, 2}, 2)).containsExactly(3, 2);
      } finally {
        Device.best().trim();
      }
    }

    static void directBuffers(Mixer mixer) {
      Mixture mixture = new Mixture(SMALL);
      IntBuffer out = direct(mixture.out);
      IntBuffer both = direct(mixture.both);
      mixture.mix(mixer, direct(mixture.in), out, both);
      out.get(mixture.out);
      both.get(mixture.both);
      mixture.check();
    }

    static IntBuffer direct(int[] values) {
      ByteBuffer bytes = ByteBuffer.allocateDirect(4 * values.length);
      return bytes.order(ByteOrder.nativeOrder()).asIntBuffer().put(0, values);
    }

    static void batch(Mixer mixer) {
      Mixture mixture = new Mixture(SMALL);
      int[][] before = {mixture.out.clone(), mixture.both.clone()};
      try {
        Device.best().batch(() -> mixture.mix(mixer).mix(mixer));
      } catch (DeviceException e) {
        assertThat(new int[][] {mixture.out, mixture.both}).isDeepEqualTo(before);
        throw e;
      }
      mixture.check();
    }

    /** The read is held back behind a call that may still be running. */
    static void background(Mixer mixer) {
      Mixture first = new Mixture(SMALL);
      Mixture second = new Mixture(SMALL);
      try (DeviceArray<int[]> both = Device.best().allocate(int[].class, SMALL)) {
        both.write(second.both);
        var all = CompletableFuture.allOf(first.start(mixer), second.start(mixer, both));
        try {
          both.read(second.both);
        } finally {
          all.join();
        }
      }
      first.check();
      second.check();
    }

    static void arrays(Mixer mixer) {
      Device device = Device.best();
      Mixture mixture = new Mixture(SMALL);
      int gap = device.alignment() / 4;
      try (DeviceArray<int[]> whole = device.allocate(int[].class, gap + SMALL);
          HostArray<int[]> both = device.allocateHost(int[].class, SMALL)) {
        DeviceArray<int[]> in = whole.slice(gap, SMALL);
        whole.fill(7);
        whole.write(0, mixture.in, 0, SMALL);
        whole.slice(0, SMALL).copyTo(in);
        both.write(mixture.both);
        mixture.mix(mixer, in, mixture.out, both);
        both.read(mixture.both);
        in.read(mixture.in);
      }
      mixture.check();
    }

    static void images(Mixer mixer) {
      int[] pixels = new Mixture(4 * 64).in;
      int[] found = new int[pixels.length];
      try (DeviceImage from = image();
          DeviceImage to = image()) {
        from.write(pixels);
        mixer.mirror(Range.of(64), from, Sampler.nearest(), to);
        to.read(found);
      }
      var mirrored = IntStream.range(0, pixels.length).map(i -> pixels[4 * (63 - i / 4) + i % 4]);
      assertThat(found).isEqualTo(mirrored.toArray());
    }

    static DeviceImage image() {
      var shape = DeviceImage.Shape.of1D(64);
      return Device.best()
          .allocateImage(shape, DeviceImage.Order.RGBA, DeviceImage.Channel.SIGNED_INT32);
    }

    /** Disposes with a call in flight, and then drains the mapped memory of another. */
    static void disposal() {
      Mixture mixture = new Mixture(SMALL);
      CompletableFuture<Void> call;
      System.setProperty("kernelbind.transfer", "mapped");
      try (Mixer mixer = Mixer.bind()) {
        call = mixture.mix(mixer).start(mixer);
      } finally {
        System.clearProperty("kernelbind.transfer");
        Device.best().trim();
      }
      assertThat(call).isDone();
      call.join();
      mixture.check();
    }

    /** The comment makes each text new to Kernelbind, and leaves the driver's cache of use. */
    static void binding(String type) {
      String source = "typedef int word; kernel void answer(global %s* out) { *out = 42; } // %d";
      Program program = Program.of(source.formatted(type, SWEEP.runs));
      try (Kernels kernels = Device.best().load(program)) {
        assertThat(kernels.kernel("answer").accepts(0, int[].class)).isTrue();
        assertThat(kernels.kernel("answer").accepts(0, float[].class)).isFalse();
      } finally {
        Device.best().trim();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared", "staged"})
  void whenTheSecondOfThreeAllocationsFailsTheFirstIsFreed(String way) {
    System.setProperty("kernelbind.transfer", way);
    try (Mixer mixer = Mixer.bind()) {
      Witness.set("fail=2," + Witness.MEM_OBJECT_ALLOCATION_FAILURE + ",onward,clCreateBuffer");

      assertThatThrownBy(() -> new Mixture(SMALL).mix(mixer))
          .isInstanceOf(DeviceException.class)
          .hasMessageContainingAll("mix", "CL_MEM_OBJECT_ALLOCATION_FAILURE");
      assertThat(Witness.count("created.buffer")).isOne();
      assertThat(Witness.count("held.buffer")).isZero();

      Witness.set("clear");
      new Mixture(SMALL).mix(mixer).check();
    }
  }

  @Test
  void releasesThatFailChangeNoResultAndAreNotRepeated() {
    Witness.set("fail_releases=" + Witness.OUT_OF_RESOURCES);
    try (Mixer mixer = Mixer.bind()) {
      Sweeping.batch(mixer);
      Sweeping.background(mixer);
      Sweeping.arrays(mixer);
      Sweeping.images(mixer);
    }
    Witness.assertClean();
    assertThat(Witness.count("fired")).isOne();
  }

  @Test
  void allThatIsOpenOnALostDeviceSaysSoAndTheNextBindStartsAfresh() {
    Device device = Device.best();
    Mixture mixture = new Mixture(SMALL);
    try (Mixer mixer = Mixer.bind();
        HostArray<int[]> array = device.allocateHost(int[].class, SMALL);
        DeviceImage image = Sweeping.image()) {
      Witness.set("lose=-9999");

      assertLost(() -> mixture.mix(mixer));
      assertLost(() -> device.batch(() -> mixture.mix(mixer)));
      assertLost(array::read);
      assertLost(() -> image.read(new int[4 * 64]));
      assertThatThrownBy(mixture.start(mixer)::join).hasCauseInstanceOf(DeviceException.class);
      try (Mixer fresh = Mixer.bind()) {
        mixture.renew().mix(fresh).check();
        assertLost(() -> mixture.mix(fresh, array, mixture.out, mixture.both));
        mixture.renew().mix(fresh).check();
      }
    }
  }

  /** After a kernel's fault some drivers answer everything as if memory were short. */
  @Test
  void aLossIsNoticedByABatchThatIsAbandoned() {
    try (Mixer mixer = Mixer.bind()) {
      Runnable abandoned =
          () -> {
            new Mixture(SMALL).mix(mixer);
            Witness.set("lose=" + Witness.OUT_OF_RESOURCES);
            throw new ArithmeticException();
          };
      assertThatThrownBy(() -> Device.best().batch(abandoned))
          .isInstanceOf(ArithmeticException.class);

      assertLost(() -> new Mixture(SMALL).mix(mixer));
      try (Mixer fresh = Mixer.bind()) {
        new Mixture(SMALL).mix(fresh).check();
      }
    }
  }

  private static void assertLost(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(DeviceException.class, e -> assertThat(e.isDeviceLost()).isTrue());
  }
}
