package io.kernelbind.soak;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceImage;
import io.kernelbind.HostArray;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A little of everything that a program does with Kernelbind. Every result is checked. */
final class MixedLoad implements AutoCloseable {
  @Source(
      """
      kernel void add(global const int* in, global int* out, int n, int amount) {
        int i = get_global_id(0);
        if (i < n) out[i] = in[i] + amount;
      }
      """)
  interface Adder extends Binding {
    void add(Range range, int[] in, @Out int[] out, int n, int amount);

    void add(Range range, DeviceArray<int[]> in, DeviceArray<int[]> out, int n, int amount);

    @Name("add")
    CompletableFuture<Void> addAsync(Range range, int[] in, @Out int[] out, int n, int amount);
  }

  @Source(
      """
      kernel void unroll(read_only image2d_t image, sampler_t sampler, global int* out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        vstore4(read_imagei(image, sampler, at), at.y * get_global_size(0) + at.x, out);
      }
      """)
  interface Unroller extends Binding {
    void unroll(Range range, DeviceImage image, Sampler sampler, @Out int[] out);
  }

  private static final Program PROFILED = Program.of(Adder.class).profiled();

  private final Device device;
  private final Adder shared;
  private final Adder profiled;
  private final ServiceLoad service;
  private final JavaLoad java;

  /** Open throughout, so that trimming does not have the driver build its program again. */
  private final List<Unroller> unrollers = new ArrayList<>();

  MixedLoad(Device device) {
    this.device = device;
    shared = device.bind(Adder.class);
    profiled = device.bind(Adder.class, PROFILED);
    service = new ServiceLoad(device);
    java = new JavaLoad(device);
    if (device.hasImages()) {
      unrollers.add(device.bind(Unroller.class));
    }
  }

  /** The kinds of task. Any thread may run any of them. */
  List<Consumer<Random>> tasks() {
    List<Consumer<Random>> tasks = new ArrayList<>(service.tasks());
    tasks.addAll(java.tasks());
    tasks.add(random -> call(shared, random));
    tasks.add(random -> call(profiled, random));
    tasks.add(this::bindCallDispose);
    tasks.add(this::reuseAndRelease);
    tasks.add(this::batch);
    tasks.add(this::futures);
    tasks.add(this::deviceArrays);
    tasks.add(this::hostArray);
    tasks.add(this::refusedCall);
    unrollers.forEach(unroller -> tasks.add(random -> image(unroller, random)));
    return tasks;
  }

  private static void call(Adder adder, Random random) {
    int[] in = numbers(random);
    int[] out = new int[in.length];
    adder.add(over(in), in, out, in.length, 1);
    check(in, 1, out);
  }

  private void bindCallDispose(Random random) {
    try (Adder adder = device.bind(Adder.class)) {
      call(adder, random);
    }
  }

  private void reuseAndRelease(Random random) {
    int[] in = numbers(random);
    int[] out = new int[in.length];
    for (int amount = 0; amount < 4; amount++) {
      shared.add(over(in), in, out, in.length, amount);
      check(in, amount, out);
    }
    if (random.nextBoolean()) {
      shared.release(in);
    }
  }

  private void batch(Random random) {
    int[] in = numbers(random);
    int[] between = new int[in.length];
    int[] out = new int[in.length];
    device.batch(
        () -> {
          shared.add(over(in), in, between, in.length, 2);
          shared.add(over(in), between, out, in.length, 3);
        });
    check(in, 5, out);
  }

  private void futures(Random random) {
    int[] in = numbers(random);
    int[] first = new int[in.length];
    int[] second = new int[in.length];
    CompletableFuture.allOf(
            shared.addAsync(over(in), in, first, in.length, 1).thenRun(() -> check(in, 1, first)),
            profiled.addAsync(over(in), in, second, in.length, 2))
        .join();
    check(in, 2, second);
  }

  private void deviceArrays(Random random) {
    int[] in = numbers(random);
    try (DeviceArray<int[]> from = device.allocate(int[].class, in.length);
        DeviceArray<int[]> to = device.allocate(int[].class, in.length + 8L)) {
      from.write(in);
      shared.add(over(in), from, to.slice(0, in.length), in.length, 4);
      to.slice(0, in.length).copyTo(from);
      check(in, 4, from.read());
    }
  }

  private void hostArray(Random random) {
    int[] in = numbers(random);
    try (HostArray<int[]> array = device.allocateHost(int[].class, in.length)) {
      array.bytes().asIntBuffer().put(in);
      shared.add(over(in), array, array, in.length, 6);
      check(in, 6, array.read());
    }
  }

  private void image(Unroller unroller, Random random) {
    int width = 8 * (1 + random.nextInt(16));
    int height = 8 * (1 + random.nextInt(16));
    int[] pixels = random.ints(4L * width * height).toArray();
    int[] out = new int[pixels.length];
    DeviceImage.Shape shape = DeviceImage.Shape.of2D(width, height);
    try (DeviceImage image =
        device.allocateImage(shape, DeviceImage.Order.RGBA, DeviceImage.Channel.SIGNED_INT32)) {
      image.write(pixels);
      unroller.unroll(Range.of(width, height).local(8, 8), image, Sampler.nearest(), out);
    }
    check(pixels, 0, out);
  }

  private void refusedCall(Random random) {
    int[] in = numbers(random);
    try {
      shared.add(over(in), in, null, in.length, 1);
    } catch (IllegalArgumentException expected) {
      return;
    }
    throw new AssertionError("a call took null for an array");
  }

  /** From 4 bytes to 4 MiB, with every order of magnitude as likely as the next. */
  static int[] numbers(Random random) {
    int[] numbers = new int[1 + random.nextInt(1 << random.nextInt(21))];
    int salt = random.nextInt();
    Arrays.setAll(numbers, i -> i ^ salt);
    return numbers;
  }

  /** One local size for all lengths, since PoCL compiles again for each. */
  private static Range over(int[] array) {
    return Range.of(array.length).local(64).roundedUp();
  }

  static void check(int[] in, int amount, int[] out) {
    for (int i = 0; i < in.length; i++) {
      if (out[i] != in[i] + amount) {
        throw new AssertionError(
            "element %d of %d: %d + %d gave %d".formatted(i, in.length, in[i], amount, out[i]));
      }
    }
  }

  @Override
  public void close() {
    java.close();
    service.close();
    shared.dispose();
    profiled.dispose();
    unrollers.forEach(Binding::dispose);
  }
}
