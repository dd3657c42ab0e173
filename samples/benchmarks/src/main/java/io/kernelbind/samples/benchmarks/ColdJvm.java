package io.kernelbind.samples.benchmarks;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each run a JVM of its own, and times what that does between two {@link #answer}s. */
final class ColdJvm {
  private final List<String> command = new ArrayList<>();
  private @Nullable Process jvm;

  private ColdJvm(Class<?> main, String... arguments) {
    command.add(String.join(File.separator, System.getProperty("java.home"), "bin", "java"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
  }

  static Trial trial(Class<?> main, String... arguments) {
    var cold = new ColdJvm(main, arguments);
    return new Trial(1, cold::start, cold::signal, cold::end);
  }

  /** In the new JVM: says that it is ready or done, and waits to be told to go on. */
  static void answer() throws IOException {
    System.out.write(0);
    System.out.flush();
    int unused = System.in.read();
  }

  private void start() {
    end();
    try {
      jvm = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      awaitAnswer(jvm);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void signal() {
    Process process = Objects.requireNonNull(jvm);
    try {
      process.getOutputStream().write(0);
      process.getOutputStream().flush();
      awaitAnswer(process);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void awaitAnswer(Process process) throws IOException {
    if (process.getInputStream().read() != 0) {
      throw new IOException("the cold JVM failed");
    }
  }

  private void end() {
    if (jvm != null) {
      jvm.destroyForcibly().onExit().join();
    }
  }
}
