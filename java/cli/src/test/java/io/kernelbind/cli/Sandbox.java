package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A user's folders: sources and kernels under {@code src}, and what is built under {@code classes}.
 */
record Sandbox(Path root) {
  record Result(Status status, String out, String err) {
    /** The lines that start a problem, without the excerpts. */
    List<String> errors() {
      return err.lines().filter(line -> line.contains(": error: ")).toList();
    }

    String succeeded() {
      assertThat(status).as(err).isEqualTo(Status.OK);
      return out;
    }
  }

  static Result run(Object... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Report report =
        new Report(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    Status status = Main.run(Stream.of(words).map(String::valueOf).toList(), report);
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  Path sources() {
    return root.resolve("src");
  }

  Path classes() {
    return root.resolve("classes");
  }

  Path write(String name, String text) throws IOException {
    Path file = sources().resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  /** Runs a command that knows of the sources. */
  Result command(String name, Object... more) {
    return run(Stream.concat(Stream.of(name, "--sources", sources()), Stream.of(more)).toArray());
  }

  /** Compiles the Java files, allowing no warning, and copies the rest. */
  Sandbox build() throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-Xlint:all,-classfile,-path,-try", "-Werror", "-proc:none"));
    arguments.addAll(List.of("-Xdoclint:all,-missing", "-d", classes().toString()));
    try (Stream<Path> all = Files.walk(sources())) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        if (file.toString().endsWith(".java")) {
          arguments.add(file.toString());
        } else {
          Path copy = classes().resolve(sources().relativize(file));
          Files.createDirectories(copy.getParent());
          Files.write(copy, Files.readAllBytes(file));
        }
      }
    }
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, log, log, arguments.toArray(String[]::new));
    assertThat(status).as(log.toString(UTF_8)).isZero();
    return this;
  }

  Result check(Object... more) {
    return command("check", Stream.concat(Stream.of(classes()), Stream.of(more)).toArray());
  }
}
