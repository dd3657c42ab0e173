package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Program;
import io.kernelbind.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What Oclgrind says of a kernel's faults. */
@EnabledOnOs(OS.LINUX)
class OclgrindTest {
  private static final Path DRIVER = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

  @TempDir Path folder;

  @Test
  void aFaultIsQuotedFromItsOwnLine() throws IOException {
    assumeTrue(Files.exists(DRIVER), "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), DRIVER + "\n");
    Files.writeString(folder.resolve("a.h"), "void f(global int *p) {\n  p[50] = 2;\n}");
    Path source =
        Files.writeString(
            folder.resolve("k.cl"),
            """
            #include "a.h"
            kernel void answer(global int *out) { /* a comment */
              f(out);
              int a = N;
              out[100] = a;
            }
            """);

    String output =
        Jvm.of(Faulty.class, source)
            .withoutWitness()
            .environment("OCL_ICD_VENDORS", folder)
            .succeed();

    assertThat(output)
        .containsPattern("At line 5 .*k\\.cl:\\s+out\\[100] = a;")
        .containsPattern("At line 2 .*a\\.h:\\s+.*a\\.h] p\\[50] = 2;");
  }

  static final class Faulty {
    public static void main(String[] arguments) {
      Programs.answer(Program.file(Path.of(arguments[0])).define("N", 1).option("-Werror"));
    }
  }
}
