package io.kernelbind.tests;

import static io.kernelbind.tests.Programs.answer;
import static io.kernelbind.tests.Programs.answering;
import static io.kernelbind.tests.Programs.failure;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Diagnostic;
import io.kernelbind.Kernels;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class SourcesTest {
  @TempDir Path folder;

  @Source(resource = "sources/main.cl", defines = "BASE=7", options = "-cl-mad-enable")
  interface Answer extends Binding {
    void answer(Range range, @Out int[] out);
  }

  @Test
  void anAnnotationNamesAResourceWithHeadersAndDefines() {
    try (Answer binding = Device.best().bind(Answer.class)) {
      int[] out = new int[1];
      binding.answer(Range.of(1), out);
      assertThat(out).containsExactly(42);
    }
  }

  @Test
  void typedDefinesAreExact() {
    Program program =
        Program.of(
                answering(
                    "(as_int(STEP) == 0x3dcccccd) + (1-SHIFT == 4) + (sizeof(MIN) == 4)"
                        + " + (BIG >> 40 == 1) + (sizeof(T) == 2) + isinf(FAR) + SQUARE(3)"))
            .define("STEP", 0.1f)
            .define("SHIFT", -3)
            .define("T", "unsigned short")
            .define("SQUARE(x)", "((x) * (x))")
            .define("MIN", Integer.MIN_VALUE)
            .define("BIG", 1L << 40)
            .define("FAR", Float.NEGATIVE_INFINITY);
    assertThat(answer(program)).isEqualTo(15);
  }

  @Test
  void aChangedHeaderIsSeenAtTheNextBindAndAnUnchangedOneBuildsNothing() throws IOException {
    Path header = write("value.h", "#define VALUE 1");
    FileTime stamp = Files.getLastModifiedTime(header);
    Program program = Program.file(write("k.cl", "#include \"value.h\"\n" + answering("VALUE")));

    try (Kernels first = Device.best().load(program)) {
      long builds = Witness.count("calls.clBuildProgram");
      assertThat(answer(program)).isEqualTo(1);
      assertThat(Witness.count("calls.clBuildProgram")).isEqualTo(builds);

      Files.setLastModifiedTime(write("value.h", "#define VALUE 2"), stamp);
      assertThat(answer(program)).isEqualTo(2);
    }
  }

  @Test
  void headersMayHaveSpacesComeTwiceBeNamedByMacrosOrBeMissingWhereSkipped() throws IOException {
    write("my headers/guarded.h", "#ifndef G\n#define G\nint one() { return 1; }\n#endif");
    write("my headers/once.h", "#pragma once\nint two() { return 2; }");
    write("my headers/plain.h", "+ 10");
    String source =
        """
        #include <guarded.h>
        #include "guarded.h"
        #if 0
        #include "missing.h"
        #elif defined(NEVER)
        #include "missing too.h"
        #include <once.h>
        #else
        #define QUOTE(name) #name
        #include QUOTE(once.h)
        #endif
        #include "once.h"
        kernel void answer(global int *out) {
          out[0] = one() + two()
        #include "plain.h"
        #include "plain.h"
          ;
        }
        """;
    Program program = Program.of(source).option("-I " + folder.resolve("my headers"));
    assertThat(answer(program)).isEqualTo(23);
  }

  interface InJar {}

  @Test
  void headersMayLieInAJar() throws Exception {
    Path jar = folder.resolve("my kernels.jar");
    Map<String, String> entries =
        Map.of(
            "app/k.cl", "#include \"../lib/a.h\"\n" + answering("VALUE"),
            "lib/a.h", "#include \"b.h\"",
            "lib/b.h", "#define VALUE 5\n#ifdef BROKEN\nconstant int broken = oops;\n#endif");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        out.putNextEntry(new JarEntry(entry.getKey()));
        out.write(entry.getValue().getBytes(UTF_8));
      }
      String anchor = InJar.class.getName().replace('.', '/') + ".class";
      out.putNextEntry(new JarEntry(anchor));
      try (InputStream in = InJar.class.getResourceAsStream("/" + anchor)) {
        in.transferTo(out);
      }
    }
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      Program program = Program.resource(loader.loadClass(InJar.class.getName()), "/app/k.cl");

      assertThat(answer(program)).isEqualTo(5);
      assertThat(failure(program.define("BROKEN"))).hasMessageContaining("\nlib/b.h:3:23: error:");
    }
  }

  @Test
  void filesAsEditorsSaveThemBuild() throws IOException {
    Files.write(
        folder.resolve("wide.h"), "\uFEFF#define A \\\r\n 40 // Größe \\".getBytes(UTF_16LE));
    write("mac.h", "\uFEFF// old\r#define\u00A0B 2");
    String source = "\uFEFF#include \"wide.h\"\r\n#include \"mac.h\"\r\n" + answering("A + B");
    assertThat(answer(Program.file(write("k.cl", source)).define("FIRST"))).isEqualTo(42);
  }

  @Test
  void anErrorShowsTheUsersOwnFileLineAndText() throws IOException {
    Path header = write("my headers/a.h", "// One\nint f() { return first; }");
    Path main =
        write(
            "k.cl",
            "#if 0\n#include \"x.h\"\n#endif\n#include \"my headers/a.h\"\n" + answering("second"));

    BuildException failure = failure(Program.file(main).define("A").define("B"));

    assertThat(failure)
        .hasMessageContaining(header + ":2:18: error: use of undeclared identifier 'first'")
        .hasMessageContaining("\nint f() { return first; }\n" + " ".repeat(17) + "^\n")
        .hasMessageContaining(main + ":5:48: error: use of undeclared identifier 'second'");
    assertThat(failure.diagnostics()).map(Diagnostic::line).contains(2, 5);
    assertThat(failure.log()).contains("'first'");
  }

  @Test
  void aMissingHeaderSaysWhereItWasSought() throws IOException {
    Path main = write("k.cl", "\n#include \"absent.h\"\n" + answering("1"));
    assertThat(failure(Program.file(main)))
        .hasMessageContainingAll(
            main + ":2:", folder.resolve("absent.h").toString(), "\n#include \"absent.h\"\n");
  }

  @Test
  void anUnknownOptionIsNamed() {
    assertThat(failure(Program.of(answering("1")).option("-cl-no-such-option")))
        .hasMessageContaining("-cl-no-such-option");
  }

  @Test
  void anEmptySourceHasNoKernels() {
    try (Kernels kernels = Device.best().load(Program.of(""))) {
      assertThat(kernels.names()).isEmpty();
    }
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
