package io.kernelbind.compilers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.kernelbind.Device;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.NotOnMesa;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.OfflineInstrumentationAccessGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels do what the JVM would do, whoever compiled, instrumented or loaded their classes. */
@NotOnMesa
class CompilersTest {
  private static final Path SOURCES =
      Path.of(System.getProperty("test.root"), "tests/compilers/src/test/resources");
  private static final String LIBRARY =
      Path.of(Device.class.getProtectionDomain().getCodeSource().getLocation().getPath())
          .toString();
  private static final String TESTS = System.getProperty("java.class.path");
  private static final String JAVAC = "com.sun.tools.javac.Main";
  private static final String ECJ = "org.eclipse.jdt.internal.compiler.batch.Main";

  @TempDir Path classes;

  @ParameterizedTest(name = "javac {0} for Java {1} with {2}")
  @CsvSource({"17, 8, -g:none", "25, 25, -g"})
  void javac(int version, int release, String debug) {
    compile(JAVAC, jdk(version), release, debug);
    agreement(jdk(version), release).succeed();
  }

  @FullOnly
  @ParameterizedTest(name = "javac {0} for Java {1} with {2}")
  @CsvSource({
    "17, 8, -g",
    "17, 17, -g",
    "17, 17, -g:none",
    "21, 21, -g",
    "21, 21, -g:none",
    "25, 8, -g",
    "25, 25, -g:none"
  })
  void everyOtherJavac(int version, int release, String debug) {
    javac(version, release, debug);
  }

  @FullOnly
  @ParameterizedTest(name = "for Java {0} with {1}")
  @CsvSource({"8, -g", "17, -g:none", "21, -g"})
  void ecj(int release, String debug) {
    Jdk jdk = jdk(Math.max(17, release));
    compile(ECJ, jdk, release, debug);
    agreement(jdk, release).succeed();
  }

  @Test
  @FullOnly
  void underJacocosAgent() {
    compile(JAVAC, jdk(21), 21, "-g");
    agreement(jdk(21), 21).flags("-javaagent:" + tool("jacoco") + "=output=none").succeed();
  }

  /** JaCoCo keeps its probes in a field up to Java 10, and in a dynamic constant after that. */
  @FullOnly
  @ParameterizedTest(name = "for Java {0}")
  @ValueSource(ints = {8, 17})
  void instrumentedByJacoco(int release) throws IOException {
    compile(JAVAC, jdk(17), release, "-g");
    var instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
    try (Stream<Path> files = Files.list(classes.resolve("example"))) {
      for (Path file : files.toList()) {
        Files.write(file, instrumenter.instrument(Files.readAllBytes(file), file.toString()));
      }
    }
    // If an instrumented class started JaCoCo, its shutdown hook would hold that class's loader.
    agreement(jdk(17), release)
        .flags("-javaagent:" + tool("jacoco") + "=output=none,excludes=*")
        .succeed();
  }

  @FullOnly
  @ParameterizedTest(name = "for Java {0}")
  @ValueSource(strings = {"1.8", "17"})
  void kotlin(String target) {
    String library = jars("kotlin", "kotlin-stdlib");
    Jvm.of(
            "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
            "-no-stdlib",
            "-no-reflect",
            "-jvm-target",
            target,
            "-cp",
            path(LIBRARY, library),
            "-d",
            classes,
            SOURCES.resolve("example/Idioms.kt"),
            SOURCES.resolve("example/Lambdas.kt"))
        .classPath(tool("kotlin"))
        .flags("-Xmx1g")
        .succeed();
    agreement("example.IdiomsKt", "example.Single", "example.Accompanied")
        .classPath(path(TESTS, library))
        .flags("-ea:kotlin...")
        .succeed();
    // The first lies within an inline function, and stands at the line of its call.
    String file = "example/lambdas/Lambdas.kt:";
    assertThat(
            lambdas("LambdasKt", library, "example/Idioms.kt:198", file + 27, file + 31, file + 32))
        .contains("8 lambdas", "error: setOf does not translate", "as map and filter do");
  }

  @FullOnly
  @ParameterizedTest(name = "{0}")
  @CsvSource({"scala2, scala.tools.nsc.Main", "scala3, dotty.tools.dotc.Main"})
  void scala(String tool, String compiler) {
    String library = jars(tool, "scala3?-library");
    Path source = SOURCES.resolve("example/Idioms.scala");
    Path lambdas = SOURCES.resolve("example/Lambdas.scala");
    Jvm.of(compiler, "-classpath", path(LIBRARY, library), "-d", classes, source, lambdas)
        .classPath(tool(tool))
        .flags("-Xmx1g")
        .succeed();
    agreement("example.Idioms").classPath(path(TESTS, library)).succeed();
    assertThat(lambdas("Lambdas", library, "example/lambdas/Lambdas.scala:27"))
        .contains("6 lambdas");
  }

  /** Runs a program with lambdas, and has the check find those that it never calls. */
  private String lambdas(String main, String library, String... refused) {
    assertThat(
            Jvm.of("example.lambdas." + main)
                .classPath(path(TESTS, library, classes.toString()))
                .succeed())
        .contains("[1, 11, 21, 31] 31 14")
        .contains(main + ".main:17 ");
    String checked =
        Jvm.of("io.kernelbind.cli.Main", "check", "--class-path", library, classes).run().output();
    assertThat(checked.lines().filter(line -> line.contains(": error: ")))
        .map(line -> line.substring(0, line.indexOf(": error: ")))
        .containsExactlyInAnyOrder(refused);
    return checked;
  }

  /** The module of the tables opens nothing. */
  @Test
  void namedModules() {
    Path sources = SOURCES.resolve("modules");
    Jvm.of(JAVAC, "-p", LIBRARY, "--module-source-path", sources, "-m", "app", "-d", classes)
        .succeed();
    String output =
        Jvm.of("--module=app/app.Main")
            .flags("-p", path(LIBRARY, classes.toString()), "--enable-native-access=io.kernelbind")
            .succeed();
    assertThat(output)
        .contains(
            "[Mass[grams=1000.0], Mass[grams=56.5]]",
            "1056.5 g",
            "at tables/tables.Units.grams(Units.java:7)",
            "at app/app.Main.convert(Main.java:");
  }

  @ParameterizedTest(name = "on JDK {0}")
  @ValueSource(ints = {17, 25})
  void aProgramInASingleFile(int version) {
    assertThat(Jvm.ofSource(SOURCES.resolve("Script.java")).on(jdk(version)).succeed())
        .contains("[3.0, 4.0, 12.0]", "Total 19.0", "Script.areas(Script.java:");
  }

  @FullOnly
  @ParameterizedTest(name = "on JDK {0}")
  @ValueSource(ints = {17, 25})
  void jshell(int version) {
    Jvm jshell =
        Jvm.of(
            "--module=jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
            "--class-path",
            LIBRARY,
            SOURCES.resolve("lambdas.jsh"));
    assertThat(jshell.on(jdk(version)).property("java.util.prefs.userRoot", classes).succeed())
        .contains("[1, 11, 21, 31] 14", "cubes 36", "before 36", "after -6");
  }

  private void compile(String compiler, Jdk jdk, int release, String debug) {
    List<Object> arguments =
        new ArrayList<>(List.of("--release", release, debug, "-cp", LIBRARY, "-d", classes));
    arguments.addAll(List.of("-nowarn", "-proc:none"));
    namesFor(release).forEach(name -> arguments.add(SOURCES.resolve("example/" + name + ".java")));
    Jvm.of(compiler, arguments.toArray()).on(jdk).classPath(tool("ecj")).succeed();
  }

  /** Each file has what its release added. */
  private static Stream<String> namesFor(int release) {
    return Stream.of(8, 17, 21, 25).filter(since -> since <= release).map(since -> "Java" + since);
  }

  private Jvm agreement(Jdk jdk, int release) {
    return agreement(namesFor(release).map(name -> "example." + name).toArray()).on(jdk);
  }

  private Jvm agreement(Object... names) {
    return Jvm.of(Agreement.class, Stream.concat(Stream.of(classes), Stream.of(names)).toArray())
        // The JDK's own caches hold a loader softly.
        .flags("-XX:SoftRefLRUPolicyMSPerMB=0");
  }

  private static Jdk jdk(int version) {
    return Jdk.of(version).orElseGet(() -> abort("there is no JDK " + version));
  }

  private static String tool(String name) {
    return System.getProperty("test." + name);
  }

  private static String jars(String tool, String name) {
    return Stream.of(tool(tool).split(File.pathSeparator))
        .filter(jar -> new File(jar).getName().matches(name + ".*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static String path(String... entries) {
    return String.join(File.pathSeparator, entries);
  }
}
