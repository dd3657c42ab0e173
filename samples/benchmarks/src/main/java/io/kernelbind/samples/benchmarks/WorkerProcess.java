package io.kernelbind.samples.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The referee's end of a {@link Worker}. */
final class WorkerProcess {
  /** The worker is gone. The message says how in a word or three. */
  static final class Failure extends Exception {
    final String output;

    Failure(String how, String output) {
      super(how);
      this.output = output;
    }

    String how() {
      return String.valueOf(getMessage());
    }
  }

  private static final String ENDED = "@ended ";
  private static final int OUT_OF_MEMORY = 3;
  private static final int MOST_OUTPUT = 4000;

  private final Process process;
  private final PrintStream commands;
  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
  private final StringBuilder output = new StringBuilder();
  private String greeting = "";

  WorkerProcess(ProcessBuilder builder) throws IOException {
    process = builder.redirectErrorStream(true).start();
    commands = new PrintStream(process.getOutputStream(), true, UTF_8);
    Thread reader = new Thread(this::read, "worker-" + process.pid());
    reader.setDaemon(true);
    reader.start();
  }

  /** Waits until the worker has started. */
  Setting setting(double limit) throws Failure, InterruptedException {
    if (greeting.isEmpty()) {
      greeting = answer(limit);
    }
    return Setting.parse(greeting);
  }

  /** Ends the worker if it makes no progress for {@code limit} seconds. */
  String ask(Entry entry, String command, double limit) throws Failure, InterruptedException {
    output.setLength(0);
    commands.println(entry.task() + " " + entry.size() + " " + command);
    return answer(limit);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  private String answer(double limit) throws Failure, InterruptedException {
    long patience = (long) (limit * 1e9);
    long deadline = System.nanoTime() + patience;
    while (true) {
      long left = deadline - System.nanoTime();
      String line = left > 0 ? lines.poll(left, TimeUnit.NANOSECONDS) : null;
      if (line == null) {
        throw failure("hangs");
      } else if (line.contains(Worker.DONE)) {
        return after(Worker.DONE, line);
      } else if (line.contains(Worker.BUSY)) {
        deadline = System.nanoTime() + patience;
      } else if (line.contains(Worker.FAILED)) {
        throw failure(after(Worker.FAILED, line));
      } else if (line.equals(ENDED)) {
        // Other entries may share this worker, and must not wait for it either.
        lines.add(ENDED);
        boolean ended = process.waitFor(patience, TimeUnit.NANOSECONDS);
        throw failure(ended && process.exitValue() == OUT_OF_MEMORY ? "out of memory" : "crashes");
      } else if (output.length() < MOST_OUTPUT) {
        output.append(line).append('\n');
      }
    }
  }

  /** A library may have left its own line unfinished. */
  private static String after(String mark, String line) {
    return line.substring(line.indexOf(mark) + mark.length());
  }

  private Failure failure(String how) {
    kill();
    return new Failure(how, output.toString());
  }

  private void read() {
    try (BufferedReader reader = process.inputReader(UTF_8)) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        lines.add(line);
      }
    } catch (IOException e) {
      lines.add(e.toString());
    }
    lines.add(ENDED);
  }
}
