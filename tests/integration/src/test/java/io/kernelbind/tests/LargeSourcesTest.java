package io.kernelbind.tests;

import static io.kernelbind.tests.Programs.answer;
import static io.kernelbind.tests.Programs.answering;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.testing.Jvm;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A large program needs a heap of a few times its text, and no room for what it does not read. */
class LargeSourcesTest {
  private static final int FILES = 30;

  @TempDir Path folder;

  @Test
  void aStructIsDescribedBesideALargeTable() {
    assertThat(Jvm.of(Table.class).flags("-Xmx48m").succeed()).contains("[int a, float b]");
  }

  static final class Table {
    public static void main(String[] arguments) {
      // The condition only saves the compiler's time: Kernelbind reads the rows all the same.
      String source =
          "constant uchar T[] = {\n1,\n#ifdef MORE\n"
              + "1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,\n".repeat(50_000)
              + "#endif\n};\n"
              + "typedef struct { int a; float b; } S; kernel void k(global S* s) { s->a = T[0]; }";
      try (Kernels kernels = Device.best().load(Program.of(source))) {
        System.out.println(kernels.kernel("k").parameters().get(0).type().fields());
      }
    }
  }

  @Test
  void largeFilesThatAreOnlyLookedForOrNeverReachedAreNotRead() throws IOException {
    for (int i = 0; i < FILES; i++) {
      try (RandomAccessFile file = new RandomAccessFile(folder.resolve(i + ".h").toFile(), "rw")) {
        file.setLength(15 << 20);
      }
    }
    assertThat(Jvm.of(Unread.class, folder).flags("-Xmx48m").succeed()).contains("found " + FILES);
  }

  static final class Unread {
    public static void main(String[] arguments) {
      StringBuilder sum = new StringBuilder("0\n");
      for (int i = 0; i < FILES; i++) {
        sum.append("#if __has_include(<%s.h>)\n+ 1\n#endif\n".formatted(i));
        sum.append("#ifdef HOST\n#include <%s.h>\n#endif\n".formatted(i));
      }
      Program program = Program.of(answering(sum.toString())).option("-I " + arguments[0]);
      System.out.println("found " + answer(program));
    }
  }
}
