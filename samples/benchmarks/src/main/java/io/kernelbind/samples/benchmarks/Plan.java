package io.kernelbind.samples.benchmarks;

import static io.kernelbind.samples.benchmarks.Contender.APARAPI;
import static io.kernelbind.samples.benchmarks.Contender.CORE;
import static io.kernelbind.samples.benchmarks.Contender.DROP_IN;
import static io.kernelbind.samples.benchmarks.Contender.LWJGL;

import io.kernelbind.samples.benchmarks.Workload.Comparison;
import io.kernelbind.samples.benchmarks.Workload.Jvms;
import java.util.ArrayList;
import java.util.List;

/** Every workload, with the project's goals for a GPU or for a CPU device. */
final class Plan {
  private static final int KIB = 1024 / Float.BYTES;
  private static final int MIB = 1024 * KIB;
  private static final double NONE = 0;
  private static final double WITHIN_A_TENTH = 1 / 1.1;

  private final Setting setting;

  Plan(Setting setting) {
    this.setting = setting;
  }

  /** What runs when nothing is named. */
  List<Workload> usual() {
    List<Workload> usual = new ArrayList<>(speed());
    usual.addAll(setting.cpu() ? forCpu() : List.of());
    return usual;
  }

  List<Workload> all() {
    List<Workload> all = new ArrayList<>(speed());
    all.addAll(forCpu());
    return all;
  }

  private List<Workload> speed() {
    return List.of(
        smallCall("call-4KiB", 4 * KIB, onGpu(2.5), onGpu(3.5)),
        smallCall("call-256KiB", 256 * KIB, onGpu(1.2), NONE),
        largeCall("call-4MiB", 4 * MIB),
        largeCall("call-256MiB", 256 * MIB),
        new Workload(
            "call-fresh-256MiB",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.FRESH_CALL, 256 * MIB),
                new Entry(LWJGL, Task.CALL, 256 * MIB),
                onGpu(4))),
        new Workload(
            "call-resident",
            Jvms.KEPT,
            same(Task.RESIDENT_CALL, 4 * KIB, CORE, LWJGL, onGpu(WITHIN_A_TENTH))),
        new Workload(
            "pipeline-8MiB",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.BACKGROUND_CALLS, 8 * MIB),
                new Entry(CORE, Task.HOST_CALLS, 8 * MIB),
                onGpu(1.6))),
        new Workload(
            "bind-call-dispose",
            Jvms.KEPT,
            same(Task.BIND, 4 * KIB, DROP_IN, APARAPI, setting.cpu() ? 150 : 1000),
            same(Task.BIND, 4 * KIB, CORE, APARAPI, NONE)),
        frames("frame-rebound-1t", Jvms.KEPT, Task.FRAME_REBOUND, 1, onGpu(25)),
        frames("frame-rebound-8t", Jvms.KEPT, Task.FRAME_REBOUND, 8, onGpu(40)),
        reusedFrames(1, onGpu(1), onGpu(1.7)),
        reusedFrames(8, onGpu(1.3), NONE),
        frames("frame-fresh-1t", Jvms.NEW, Task.FRAME_FRESH, 1, onGpu(2.5)),
        frames("frame-fresh-8t-1GB", Jvms.SMALL, Task.FRAME_FRESH, 8, NONE));
  }

  private List<Workload> forCpu() {
    return List.of(
        new Workload(
            "host-256MiB",
            Jvms.KEPT,
            new Comparison(
                new Entry(CORE, Task.HOST_CALL, 256 * MIB),
                new Entry(APARAPI, Task.CALL, 256 * MIB),
                setting.cpu() ? WITHIN_A_TENTH : NONE)),
        scaling("scale-threads", Task.THREADS, 4),
        scaling("scale-bindings", Task.BINDINGS, 100),
        // Both lengths are beyond most caches.
        scaling("scale-length", Task.CALL, 48 * MIB));
  }

  private static Workload smallCall(String name, int length, double dropIn, double core) {
    return new Workload(
        name,
        Jvms.KEPT,
        same(Task.CALL, length, DROP_IN, APARAPI, dropIn),
        same(Task.CALL, length, CORE, APARAPI, core),
        same(Task.CALL, length, CORE, LWJGL, NONE));
  }

  /** A CPU device may work on a Java array in place only where G1 can pin it, from JDK 22. */
  private Workload largeCall(String name, int length) {
    boolean inPlace = setting.cpu() && setting.jdk() >= 22;
    boolean copied = setting.cpu() && !inPlace;
    return new Workload(
        name,
        Jvms.KEPT,
        same(Task.CALL, length, DROP_IN, APARAPI, inPlace ? WITHIN_A_TENTH : onGpu(1)),
        same(Task.CALL, length, DROP_IN, LWJGL, copied ? WITHIN_A_TENTH : NONE),
        same(Task.CALL, length, CORE, APARAPI, NONE));
  }

  private static Workload frames(String name, Jvms jvms, Task task, int threads, double goal) {
    return new Workload(name, jvms, same(task, threads, DROP_IN, APARAPI, goal));
  }

  private static Workload reusedFrames(int threads, double dropIn, double core) {
    Entry batched = new Entry(CORE, Task.FRAME_BATCHED, threads);
    return new Workload(
        "frame-reused-" + threads + "t",
        Jvms.KEPT,
        same(Task.FRAME_REUSED, threads, DROP_IN, APARAPI, dropIn),
        new Comparison(batched, new Entry(APARAPI, Task.FRAME_REUSED, threads), core),
        new Comparison(batched, new Entry(LWJGL, Task.FRAME_REUSED, threads), NONE));
  }

  private static Workload scaling(String name, Task task, int size) {
    return new Workload(
        name,
        Jvms.SCALING,
        new Comparison(new Entry(CORE, task, size), new Entry(CORE, task, 10 * size), 10));
  }

  private static Comparison same(Task task, int size, Contender ours, Contender peer, double goal) {
    return new Comparison(new Entry(ours, task, size), new Entry(peer, task, size), goal);
  }

  private double onGpu(double goal) {
    return setting.cpu() ? NONE : goal;
  }
}
