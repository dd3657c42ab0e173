package io.kernelbind.samples.benchmarks;

import static io.kernelbind.samples.benchmarks.Contender.APARAPI;
import static io.kernelbind.samples.benchmarks.Contender.CORE;
import static io.kernelbind.samples.benchmarks.Contender.DROP_IN;
import static io.kernelbind.samples.benchmarks.Contender.LWJGL;

import io.kernelbind.samples.benchmarks.Workload.Comparison;
import io.kernelbind.samples.benchmarks.Workload.Jvms;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Every workload. */
final class Plan {
  private static final int KIB = 1024 / Float.BYTES;
  private static final int MIB = 1024 * KIB;

  private final Setting setting;

  Plan(Setting setting) {
    this.setting = setting;
  }

  /** What runs when nothing is named. */
  List<Workload> usual() {
    List<Workload> usual = new ArrayList<>(speed());
    usual.addAll(java());
    usual.addAll(lambdas());
    usual.addAll(subclasses());
    usual.addAll(setting.cpu() ? forCpu() : forGpu());
    return usual;
  }

  List<Workload> all() {
    List<Workload> all = new ArrayList<>(speed());
    all.addAll(java());
    all.addAll(lambdas());
    all.addAll(subclasses());
    all.addAll(pricing());
    all.addAll(forGpu());
    all.addAll(forCpu());
    all.addAll(signal());
    all.addAll(onRequest());
    all.addAll(algorithms());
    return all;
  }

  /** These need 8 GiB of memory, or two devices of one kind. */
  private static List<Workload> onRequest() {
    return List.of(
        new Workload(
            "budget-8GiB", Jvms.NEW, ours(Task.BUDGETED_SEGMENTS, Task.SPLIT_SEGMENTS, 4096 * MIB)),
        new Workload("devices", Jvms.KEPT, ours(Task.ALL_DEVICES, Task.ONE_DEVICE, 4 * MIB)));
  }

  /** On device arrays beside a copy, and on Java arrays beside the JDK. They run only by name. */
  private static List<Workload> algorithms() {
    List<Workload> workloads = new ArrayList<>();
    for (int power : new int[] {20, 26}) {
      for (Task task :
          List.of(
              Task.SUM,
              Task.MIN,
              Task.SCAN,
              Task.HISTOGRAM,
              Task.FILTER,
              Task.SORT,
              Task.SORT_PAIRS,
              Task.BY_KEY,
              Task.MEDIAN,
              Task.ROW_SUMS)) {
        String name = task.name().toLowerCase(Locale.ROOT).replace('_', '-');
        workloads.add(
            new Workload(
                "algorithms-" + power + "-" + name,
                Jvms.KEPT,
                ours(task, Task.RESIDENT_COPY, 1 << power)));
      }
    }
    workloads.add(
        new Workload(
            "algorithms-gradients", Jvms.KEPT, ours(Task.GRADIENTS, Task.RESIDENT_COPY, 1 << 18)));
    for (int power = 12; power <= 24; power += 2) {
      workloads.add(
          new Workload(
              "jdk-" + power,
              Jvms.KEPT,
              ours(Task.ARRAY_SCAN, Task.JDK_SCAN, 1 << power),
              ours(Task.ARRAY_FILTER, Task.JDK_FILTER, 1 << power),
              ours(Task.ARRAY_SORT, Task.JDK_SORT, 1 << power)));
    }
    return workloads;
  }

  /** Transforms beside JTransforms, and the largest work beside a copy. They run only by name. */
  private static List<Workload> signal() {
    List<Workload> workloads = new ArrayList<>();
    for (int number = 0; number < Transform.ALL.size(); number++) {
      Transform transform = Transform.ALL.get(number);
      String name = "signal-" + transform.name();
      var copy = new Entry(CORE, Task.RESIDENT_COPY, transform.floats());
      workloads.add(
          transform.elements() >= 1 << 24
              ? new Workload(
                  name, Jvms.KEPT, new Comparison(new Entry(CORE, Task.FFT, number), copy))
              : new Workload(
                  name,
                  Jvms.KEPT,
                  ours(Task.FFT, Task.JTRANSFORMS_FFT, number),
                  ours(Task.ARRAY_FFT, Task.JTRANSFORMS_FFT, number)));
    }
    workloads.add(
        new Workload(
            "signal-blur",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.GAUSSIAN_BLUR, 8192),
                new Entry(CORE, Task.RESIDENT_COPY, 8192 * 8192))));
    return workloads;
  }

  /** Kernels in Java beside the same in C, and what translating them takes. */
  private static List<Workload> java() {
    List<Workload> workloads = new ArrayList<>();
    for (Classic classic : Classic.values()) {
      workloads.add(
          new Workload(
              "java-" + classic.kernelName(),
              Jvms.KEPT,
              ours(Task.JAVA_CLASSIC, Task.C_CLASSIC, classic.number()),
              ours(Task.FAST_JAVA_CLASSIC, Task.FAST_C_CLASSIC, classic.number())));
    }
    workloads.add(new Workload("java-4KiB", Jvms.KEPT, ours(Task.JAVA_CALL, Task.CALL, 4 * KIB)));
    workloads.add(
        new Workload("java-translate", Jvms.KEPT, ours(Task.COLD_TRANSLATE, Task.TRANSLATE, 200)));
    workloads.add(scaling("java-translate-10x", Task.TRANSLATE, 200));
    return workloads;
  }

  /**
   * Lambdas beside kernels in C, and beside parallel streams. Those get new JVMs, in which the JIT
   * compiler has seen only one lambda in a stream.
   */
  @SuppressWarnings("EnumOrdinal") // A task comes with one number.
  private static List<Workload> lambdas() {
    List<Workload> workloads = new ArrayList<>();
    workloads.add(
        new Workload("lambda-4KiB", Jvms.KEPT, ours(Task.LAMBDA_CALL, Task.CALL, 4 * KIB)));
    workloads.add(
        new Workload(
            "lambda-each", Jvms.KEPT, ours(Task.KEPT_EACH, Task.RESIDENT_EACH, 256 * MIB)));
    workloads.add(
        new Workload("lambda-sum", Jvms.KEPT, ours(Task.KEPT_SUM, Task.RESIDENT_SUM, 256 * MIB)));
    workloads.add(
        new Workload(
            "lambda-256MiB",
            Jvms.NEW,
            new Comparison(
                new Entry(CORE, Task.LAMBDA_CALL, 256 * MIB),
                new Entry(APARAPI, Task.KERNEL_CALL, 256 * MIB)),
            ours(Task.LAMBDA_CALL, Task.STREAM_CALL, 256 * MIB),
            ours(Task.JVM_CALL, Task.STREAM_CALL, 256 * MIB)));
    for (Classic classic : Classic.values()) {
      workloads.add(
          new Workload(
              "lambda-" + classic.kernelName(),
              Jvms.NEW,
              ours(Task.LAMBDA_CLASSIC, Task.STREAM_CLASSIC, classic.ordinal()),
              ours(Task.JVM_CLASSIC, Task.STREAM_CLASSIC, classic.ordinal())));
    }
    return workloads;
  }

  /** Subclasses of {@code Kernel}, on the drop-in and on Aparapi. */
  private static List<Workload> subclasses() {
    List<Workload> workloads = new ArrayList<>();
    for (Classic classic : Classic.values()) {
      workloads.add(subclass(classic.kernelName(), Task.KERNEL_CLASSIC, classic.number()));
    }
    workloads.add(subclass("4KiB", Task.KERNEL_CALL, 4 * KIB));
    workloads.add(subclass("256MiB", Task.KERNEL_CALL, 256 * MIB));
    workloads.add(subclass("new-execute-dispose", Task.FRESH_KERNEL, 4 * KIB));
    workloads.add(subclass("first-call", Task.FIRST_KERNEL, 4 * KIB));
    return workloads;
  }

  private static Workload subclass(String name, Task task, int size) {
    return new Workload("subclass-" + name, Jvms.KEPT, same(task, size, DROP_IN, APARAPI));
  }

  /** At sizes that show from where a device wins. They run only by name. */
  private static List<Workload> pricing() {
    List<Workload> workloads = new ArrayList<>();
    for (int power = 6; power <= 22; power += 4) {
      workloads.add(
          new Workload(
              "pricing-paths-" + power,
              Jvms.KEPT,
              ours(Task.LAMBDA_PATHS, Task.STREAM_PATHS, 1 << power)));
      workloads.add(
          new Workload(
              "pricing-options-" + power,
              Jvms.KEPT,
              ours(Task.LAMBDA_OPTIONS, Task.STREAM_OPTIONS, 1 << power)));
    }
    return workloads;
  }

  private List<Workload> speed() {
    return List.of(
        smallCall("call-4KiB", 4 * KIB),
        smallCall("call-256KiB", 256 * KIB),
        largeCall("call-4MiB", 4 * MIB),
        largeCall("call-256MiB", 256 * MIB),
        new Workload(
            "call-fresh-256MiB",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.FRESH_CALL, 256 * MIB),
                new Entry(LWJGL, Task.CALL, 256 * MIB))),
        new Workload("call-resident", Jvms.KEPT, same(Task.RESIDENT_CALL, 4 * KIB, CORE, LWJGL)),
        isolated("isolated-4KiB", Task.CALL, 4 * KIB),
        isolated("isolated-threads-16", Task.CLIENTS, 16),
        isolated("isolated-resident-256MiB", Task.RESIDENT_CALL, 256 * MIB),
        isolated("isolated-host-256MiB", Task.HOST_CALL, 256 * MIB),
        isolated("isolated-fresh-256MiB", Task.FRESH_CALL, 256 * MIB),
        new Workload(
            "short-4KiB",
            Jvms.KEPT,
            ours(Task.OVER_CALL, Task.CALL, 4 * KIB),
            ours(Task.EACH_CALL, Task.CALL, 4 * KIB)),
        expressions("each-256MiB", Task.RESIDENT_EACH, Task.STREAM_EACH, 256 * MIB),
        expressions("sum-4MiB", Task.RESIDENT_SUM, Task.STREAM_SUM, 4 * MIB),
        expressions("sum-256MiB", Task.RESIDENT_SUM, Task.STREAM_SUM, 256 * MIB),
        split("split-256KiB", 256 * KIB),
        split("split-4MiB", 4 * MIB),
        split("split-32MiB", 32 * MIB),
        split("split-256MiB", 256 * MIB),
        new Workload(
            "pipeline-8MiB",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.BACKGROUND_CALLS, 8 * MIB),
                new Entry(CORE, Task.HOST_CALLS, 8 * MIB))),
        new Workload(
            "bind-call-dispose",
            Jvms.KEPT,
            same(Task.BIND, 4 * KIB, DROP_IN, APARAPI),
            same(Task.BIND, 4 * KIB, CORE, APARAPI)),
        new Workload("load-typedefs", Jvms.KEPT, same(Task.LOAD, 200, CORE, LWJGL)),
        frames("frame-rebound-1t", Jvms.KEPT, Task.FRAME_REBOUND, 1),
        frames("frame-rebound-8t", Jvms.KEPT, Task.FRAME_REBOUND, 8),
        reusedFrames(1),
        reusedFrames(8),
        frames("frame-fresh-1t", Jvms.NEW, Task.FRAME_FRESH, 1),
        frames("frame-fresh-8t-1GB", Jvms.SMALL, Task.FRAME_FRESH, 8));
  }

  private List<Workload> forGpu() {
    var workloads = new ArrayList<>(List.of(threads(4), threads(16), threads(64)));
    if (setting.jdk() >= 21) {
      Entry virtual = new Entry(CORE, Task.VIRTUAL_CLIENTS, 1000);
      workloads.add(
          new Workload(
              "threads-virtual",
              Jvms.KEPT,
              new Comparison(virtual, new Entry(LWJGL, Task.CLIENTS, 64))));
    }
    return workloads;
  }

  private static Workload threads(int count) {
    Entry shared = new Entry(CORE, Task.CLIENTS, count);
    Entry peer = new Entry(LWJGL, Task.CLIENTS, count);
    return new Workload(
        "threads-" + count,
        Jvms.KEPT,
        new Comparison(shared, peer),
        new Comparison(new Entry(CORE, Task.BOUND_CLIENTS, count), peer),
        new Comparison(shared, new Entry(CORE, Task.LONE_CLIENT, 1)));
  }

  private List<Workload> forCpu() {
    var workloads = new ArrayList<Workload>();
    if (setting.jdk() >= 25) {
      workloads.add(
          new Workload(
              "compact-headers",
              Jvms.KEPT,
              same(Task.CALL, 4 * MIB, Contender.COMPACT_HEADERS, CORE)));
    }
    workloads.addAll(
        List.of(
            new Workload(
                "host-256MiB",
                Jvms.KEPT,
                new Comparison(
                    new Entry(CORE, Task.HOST_CALL, 256 * MIB),
                    new Entry(APARAPI, Task.CALL, 256 * MIB))),
            scaling("scale-threads", Task.THREADS, 4),
            scaling("scale-bindings", Task.BINDINGS, 100),
            // Both lengths are beyond most caches.
            scaling("scale-length", Task.CALL, 48 * MIB)));
    return workloads;
  }

  private static Workload smallCall(String name, int length) {
    return new Workload(
        name,
        Jvms.KEPT,
        same(Task.CALL, length, DROP_IN, APARAPI),
        same(Task.CALL, length, Contender.UNTIMED_DROP_IN, APARAPI),
        same(Task.CALL, length, CORE, APARAPI),
        same(Task.CALL, length, CORE, LWJGL));
  }

  private static Workload largeCall(String name, int length) {
    return new Workload(
        name,
        Jvms.KEPT,
        same(Task.CALL, length, DROP_IN, APARAPI),
        same(Task.CALL, length, Contender.UNTIMED_DROP_IN, APARAPI),
        same(Task.CALL, length, DROP_IN, LWJGL),
        same(Task.CALL, length, CORE, APARAPI),
        same(Task.CALL, length, CORE, LWJGL));
  }

  private Workload expressions(String name, Task task, Task stream, int length) {
    return new Workload(
        name, Jvms.KEPT, ours(task, setting.cpu() ? stream : Task.RESIDENT_COPY, length));
  }

  private static Workload split(String name, int length) {
    return new Workload(
        name,
        Jvms.KEPT,
        new Comparison(
            new Entry(CORE, Task.SPLIT_CALL, length), new Entry(APARAPI, Task.CALL, length)),
        ours(Task.SPLIT_HOST_CALL, Task.HOST_CALL, length));
  }

  private static Comparison ours(Task task, Task other, int size) {
    return new Comparison(new Entry(CORE, task, size), new Entry(CORE, other, size));
  }

  private static Workload isolated(String name, Task task, int size) {
    return new Workload(name, Jvms.KEPT, same(task, size, Contender.ISOLATED, CORE));
  }

  private static Workload frames(String name, Jvms jvms, Task task, int threads) {
    return new Workload(name, jvms, same(task, threads, DROP_IN, APARAPI));
  }

  private static Workload reusedFrames(int threads) {
    Entry batched = new Entry(CORE, Task.FRAME_BATCHED, threads);
    return new Workload(
        "frame-reused-" + threads + "t",
        Jvms.KEPT,
        same(Task.FRAME_REUSED, threads, DROP_IN, APARAPI),
        new Comparison(batched, new Entry(APARAPI, Task.FRAME_REUSED, threads)),
        new Comparison(batched, new Entry(LWJGL, Task.FRAME_REUSED, threads)));
  }

  private static Workload scaling(String name, Task task, int size) {
    return new Workload(
        name,
        Jvms.SCALING,
        new Comparison(new Entry(CORE, task, size), new Entry(CORE, task, 10 * size)));
  }

  private static Comparison same(Task task, int size, Contender ours, Contender peer) {
    return new Comparison(new Entry(ours, task, size), new Entry(peer, task, size));
  }
}
