package io.kernelbind.samples.benchmarks;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Tells a slow worker from one that hangs: work beats, and a thread passes that on. */
final class Pulse {
  private static volatile boolean beaten;

  private Pulse() {}

  static void beat() {
    if (!beaten) {
      beaten = true;
    }
  }

  static void start(Runnable report) {
    Runnable watch =
        () -> {
          while (true) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(250));
            if (beaten) {
              beaten = false;
              report.run();
            }
          }
        };
    Thread thread = new Thread(watch, "pulse");
    thread.setDaemon(true);
    thread.start();
  }
}
