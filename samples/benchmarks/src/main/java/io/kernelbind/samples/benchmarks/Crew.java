package io.kernelbind.samples.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A thread for each of some jobs, kept from one round to the next. */
final class Crew implements AutoCloseable {
  private final List<Runnable> jobs;
  private final ExecutorService threads;

  Crew(List<Runnable> jobs) {
    this(jobs, Executors.newFixedThreadPool(jobs.size()));
  }

  Crew(List<Runnable> jobs, ExecutorService threads) {
    this.jobs = jobs;
    this.threads = threads;
  }

  /** Runs every job once, and waits for all. */
  void round() {
    jobs.stream()
        .map(job -> CompletableFuture.runAsync(job, threads))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
