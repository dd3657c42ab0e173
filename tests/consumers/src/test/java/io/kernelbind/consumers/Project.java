package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.gradle.testkit.runner.GradleRunner;

/** A user's project, in a folder outside the checkout. */
record Project(Path folder) {
  static final Path ROOT = Path.of(System.getProperty("test.root"));
  static final Path REPOSITORY = Path.of(System.getProperty("test.repository"));
  static final String VERSION = System.getProperty("test.version");

  /** Not the user's own, which would keep this build of the library as if it were a release. */
  private static final Path MAVEN_LOCAL = Path.of(System.getProperty("test.mavenRepository"));

  /** The same in every project, so that one daemon serves them all. */
  private static final String PROPERTIES =
      """
      org.gradle.jvmargs=-Xmx768m -XX:MaxMetaspaceSize=512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8
      org.gradle.vfs.watch=false
      """;

  /** Puts a file back as it was. */
  interface Edit extends AutoCloseable {
    @Override
    void close() throws IOException;
  }

  static Project empty(Path parent) throws IOException {
    Project project = new Project(Files.createDirectory(parent.toRealPath().resolve("my project")));
    project.write("gradle.properties", PROPERTIES);
    return project;
  }

  static Project copyOf(String name, Path parent) throws IOException {
    Project project = empty(parent);
    Path original = ROOT.resolve("tests/consumers/projects").resolve(name);
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        project.write(
            original.relativize(file).toString(), Files.readString(file).replace("0.3.0", VERSION));
      }
    }
    return project;
  }

  static Path artifact(String module, String suffix) {
    return REPOSITORY.resolve(
        "io/kernelbind/%1$s/%2$s/%1$s-%2$s%3$s".formatted(module, VERSION, suffix));
  }

  Path file(String name) {
    return folder.resolve(name);
  }

  void write(String name, String text) throws IOException {
    Files.createDirectories(file(name).getParent());
    Files.writeString(file(name), text);
  }

  Edit edit(String name, String from, String to) throws IOException {
    String original = Files.readString(file(name));
    assertThat(original).contains(from);
    write(name, original.replace(from, to));
    return () -> write(name, original);
  }

  GradleRunner gradle(String... arguments) {
    return gradle(Map.of(), arguments);
  }

  /** Shares the caches of the Gradle that runs the tests, but none of its daemons. */
  GradleRunner gradle(Map<String, String> variables, String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.add("-PkernelbindRepository=" + REPOSITORY.toUri());
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.putAll(variables);
    return GradleRunner.create()
        .withGradleInstallation(new File(System.getProperty("test.gradle")))
        .withTestKitDir(new File(System.getProperty("test.gradleUserHome")))
        .withProjectDir(folder.toFile())
        .withEnvironment(environment)
        .withArguments(all);
  }

  /** Runs Maven, with no earlier build of the library. */
  String maven(int status, String... arguments) throws IOException, InterruptedException {
    Path earlier = MAVEN_LOCAL.resolve("io/kernelbind");
    if (Files.exists(earlier)) {
      try (Stream<Path> all = Files.walk(earlier)) {
        for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
    Stream<String> command =
        Stream.of(
            "mvn",
            "--batch-mode",
            "--no-transfer-progress",
            "-Dmaven.repo.local=" + MAVEN_LOCAL,
            "-DkernelbindRepository=" + REPOSITORY.toUri());
    return run(status, Stream.concat(command, Stream.of(arguments)).toArray());
  }

  /** Runs a command in the folder, expects a status of it, and returns both of its streams. */
  String run(int status, Object... command) throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder.getParent(), "output", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // A JVM announces the first two, and a git hook's variables would lead git to another
    // repository.
    builder
        .environment()
        .keySet()
        .removeIf(
            name ->
                name.matches("JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|GIT_(DIR|WORK_TREE|INDEX_FILE)"));
    builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(15, TimeUnit.MINUTES)).as("%s ends", builder.command()).isTrue();
    } finally {
      process.destroyForcibly();
    }
    String output = Files.readString(log);
    assertThat(process.exitValue())
        .as("%s printed:%n%s", builder.command(), output)
        .isEqualTo(status);
    return output;
  }
}
