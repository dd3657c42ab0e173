package io.kernelbind.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/**
 * Runs a main class of the test class path in a fresh JVM.
 *
 * <pre>{@code
 * String output = Jvm.of(Main.class, "argument").on(Jdk.newest()).witness("gpu").succeed();
 * }</pre>
 *
 * <p>The JVM has a heap of 256 MiB, the quick JIT compiler alone and {@code -Xcheck:jni}. It
 * inherits the environment and the {@code test.*} properties, and so has a witness: end its {@code
 * main} with {@link Witness#assertClean}.
 */
public final class Jvm {
  private static final List<String> CHECK_JNI =
      List.of("-Xcheck:jni", "-XX:+AllowUserSignalHandlers");
  private static final Pattern JNI_COMPLAINT =
      Pattern.compile("(WARNING|FATAL ERROR) in native method|WARNING: JNI|Warning: Calling other");

  /** How a JVM ended. The output holds both of its streams, and a crash report if there was one. */
  public record Result(int status, String output) {}

  private final List<String> program = new ArrayList<>();
  private final List<String> flags = new ArrayList<>(CHECK_JNI);
  private final Map<String, String> environment = new HashMap<>(System.getenv());
  private String classPath = System.getProperty("java.class.path");
  private Jdk jdk = Jdk.current();
  private Duration timeLimit = Duration.ofMinutes(Scale.of(5, 60));

  private Jvm() {}

  public static Jvm of(Class<?> main, Object... arguments) {
    return of(main.getName(), arguments);
  }

  /** Runs a source file, which may use what only its JDK has. */
  public static Jvm ofSource(Path file) {
    return of(file.toString());
  }

  /** Runs a main class by its name, which may lie on another {@linkplain #classPath class path}. */
  public static Jvm of(String main, Object... arguments) {
    Jvm jvm = new Jvm();
    jvm.program.add(main);
    Arrays.stream(arguments).map(String::valueOf).forEach(jvm.program::add);
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("test."))
        .forEach(name -> jvm.property(name, System.getProperty(name)));
    // The JVM announces these on its error stream.
    jvm.environment.keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    if (File.separatorChar == '\\') {
      // Under wine, the JVM warns of calls that are not implemented.
      jvm.flags("-XX:-PrintWarnings");
    }
    return jvm.flags(
        "-Xmx256m",
        "--enable-native-access=ALL-UNNAMED",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-XX:-CreateCoredumpOnCrash",
        "-XX:+ErrorFileToStderr");
  }

  public Jvm on(Jdk jdk) {
    this.jdk = jdk;
    return this;
  }

  /** Adds JVM options, which override earlier ones. */
  public Jvm flags(String... flags) {
    this.flags.addAll(List.of(flags));
    return this;
  }

  /** Drops {@code -Xcheck:jni}, under which native code gets a copy of each array that it pins. */
  public Jvm uncheckedJni() {
    flags.removeAll(CHECK_JNI);
    return this;
  }

  public Jvm property(String name, Object value) {
    return flags("-D" + name + "=" + value);
  }

  /** Sets a variable of the environment, or removes it if the value is null. */
  public Jvm environment(String name, Object value) {
    environment.compute(name, (key, old) -> value == null ? null : value.toString());
    return this;
  }

  /** Gives the witness settings that hold from the start. */
  public Jvm witness(String settings) {
    if (!Witness.isPresent()) {
      throw new Witness.Absent();
    }
    Assumptions.assumeFalse(
        settings.contains("nv_buffers") && Scale.isOnRusticl(),
        "its mapped buffers are not coherent, as NVIDIA's are");
    return environment("WITNESS", settings);
  }

  public Jvm withoutWitness() {
    return property("test.witness", "").environment("OPENCL_LAYERS", null);
  }

  public Jvm classPath(String classPath) {
    this.classPath = classPath;
    return this;
  }

  public Jvm timeLimit(Duration timeLimit) {
    this.timeLimit = timeLimit;
    return this;
  }

  /** The process, not yet started, for a test that must talk to it or kill it. */
  public ProcessBuilder builder() {
    List<String> command = new ArrayList<>(List.of(jdk.home().resolve("bin/java").toString()));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath));
    if (environment.containsKey("KERNELBIND_ISOLATE")
        && environment.containsKey("OPENCL_LAYERS")
        && !program.get(0).endsWith(".java")) {
      command.add(WitnessFirst.class.getName());
    }
    command.addAll(program);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Runs the JVM to its end. Fails if it overruns the time limit or complains of JNI misuse. */
  public Result run() {
    try {
      Path log = Files.createTempFile("jvm-", ".log");
      try {
        return run(log);
      } finally {
        // On Windows, a JVM that was started meanwhile may have inherited the file.
        if (!log.toFile().delete()) {
          log.toFile().deleteOnExit();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while waiting for " + program, e);
    }
  }

  private Result run(Path log) throws IOException, InterruptedException {
    Process process = builder().redirectOutput(log.toFile()).start();
    boolean ended;
    try {
      process.getOutputStream().close();
      ended = process.waitFor(timeLimit.toMillis(), TimeUnit.MILLISECONDS);
    } finally {
      process.destroyForcibly().onExit().join();
    }
    String output = new String(Files.readAllBytes(log), UTF_8);
    if (!ended) {
      throw failure("did not end in " + timeLimit.toSeconds() + " s", output);
    }
    if (JNI_COMPLAINT.matcher(output).find()) {
      throw failure("misused JNI", output);
    }
    return new Result(process.exitValue(), output);
  }

  /** Runs the JVM, fails unless its status is zero, and returns its output. */
  public String succeed() {
    Result result = run();
    if (!Witness.isPresent() && result.output().contains(Witness.Absent.class.getName())) {
      throw new Witness.Absent();
    }
    if (result.status() != 0) {
      throw failure("ended with status " + result.status(), result.output());
    }
    return result.output();
  }

  /** Loads the witness before a program can start a helper process that it would miss. */
  static final class WitnessFirst {
    public static void main(String[] arguments) throws Throwable {
      boolean unused = Witness.isPresent();
      Method main = Class.forName(arguments[0]).getMethod("main", String[].class);
      main.setAccessible(true);
      MethodHandles.lookup()
          .unreflect(main)
          .invokeExact(Arrays.copyOfRange(arguments, 1, arguments.length));
    }
  }

  private AssertionError failure(String what, String output) {
    String start = output.substring(0, Math.min(output.length(), 20_000));
    return new AssertionError(program + " on " + jdk + " " + what + ":\n" + start);
  }
}
