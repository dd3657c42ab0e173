package io.kernelbind.samples.benchmarks;

import io.kernelbind.samples.benchmarks.WorkerProcess.Failure;
import io.kernelbind.samples.benchmarks.Workload.Jvms;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has the entries of a workload take turns, so that a change in the machine's load hits all. */
final class Referee {
  private static final int ROUNDS = 3;

  /** How many times the limit a step gets that has no pulse: starting, setting up, verifying. */
  private static final int PATIENCE = 12;

  private final Workers workers;
  private final double seconds;
  private final double limit;
  private final PrintWriter log;
  private final Setting setting;
  private final Map<Contender, WorkerProcess> kept = new EnumMap<>(Contender.class);

  /** The core API finds the device. The other contenders then ask for it by its whole name. */
  Referee(Workers workers, String device, double seconds, double limit, PrintWriter log)
      throws IOException, InterruptedException {
    this.workers = workers;
    this.seconds = seconds;
    this.limit = limit;
    this.log = log;
    WorkerProcess core = workers.start(Contender.CORE, device, Jvms.KEPT.heapGigabytes);
    kept.put(Contender.CORE, core);
    try {
      setting = core.setting(PATIENCE * limit);
    } catch (Failure e) {
      throw new IOException("Kernelbind did not start (" + e.how() + "):\n" + e.output, e);
    }
  }

  Setting setting() {
    return setting;
  }

  Map<Entry, Result> measure(Workload workload, Set<Contender> contenders)
      throws IOException, InterruptedException {
    List<Runner> runners = new ArrayList<>();
    for (Entry entry : workload.entries()) {
      if (contenders.contains(entry.contender())) {
        runners.add(new Runner(workload, entry, worker(entry.contender(), workload.jvms())));
      }
    }
    for (Runner runner : runners) {
      runner.open();
    }
    for (Runner runner : runners) {
      runner.ask("warm " + seconds / 2, limit);
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (Runner runner : runners) {
        runner.takeTurn();
      }
      Collections.rotate(runners, 1);
    }
    Map<Entry, Result> results = new HashMap<>();
    for (Runner runner : runners) {
      results.put(runner.entry, runner.finish());
      if (workload.jvms() != Jvms.KEPT) {
        runner.worker.kill();
      }
    }
    return results;
  }

  private WorkerProcess worker(Contender contender, Jvms jvms) throws IOException {
    WorkerProcess worker = jvms == Jvms.KEPT ? kept.get(contender) : null;
    if (worker == null || !worker.isAlive()) {
      worker = workers.start(contender, setting.device(), jvms.heapGigabytes);
    }
    if (jvms == Jvms.KEPT) {
      kept.put(contender, worker);
    }
    return worker;
  }

  /** One entry on its way through a workload. After a failure it sits out the rest. */
  private final class Runner {
    final Workload workload;
    final Entry entry;
    final WorkerProcess worker;
    private String failure = "";
    private double spent;

    Runner(Workload workload, Entry entry, WorkerProcess worker) {
      this.workload = workload;
      this.entry = entry;
      this.worker = worker;
    }

    void open() throws InterruptedException {
      try {
        worker.setting(PATIENCE * limit);
      } catch (Failure e) {
        fail(e);
      }
      ask("open", PATIENCE * limit);
    }

    /** An entry that is so slow that it has far overrun its time gets no further turn. */
    void takeTurn() throws InterruptedException {
      if (spent < 4 * seconds) {
        long start = System.nanoTime();
        ask("run " + seconds / ROUNDS, limit);
        spent += Worker.since(start);
      }
    }

    Result finish() throws InterruptedException {
      String line = ask("finish", PATIENCE * limit);
      return failure.isEmpty() ? Result.parse(line) : Result.failed(failure);
    }

    String ask(String command, double silence) throws InterruptedException {
      try {
        return failure.isEmpty() ? worker.ask(entry, command, silence) : "";
      } catch (Failure e) {
        fail(e);
        return "";
      }
    }

    private void fail(Failure e) {
      failure = e.how();
      log.println(workload.name() + ", " + entry.title() + ": " + failure);
      e.output
          .lines()
          .limit(entry.contender().isOurs() ? 60 : 4)
          .forEach(line -> log.println("  " + line));
    }
  }
}
