package io.kernelbind.tests;

import static io.kernelbind.tests.Programs.answer;
import static io.kernelbind.tests.Programs.answering;
import static io.kernelbind.tests.Programs.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Program;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Headers count only as often as, and only where, the compiler reaches them. */
@Witnessed
class HeadersTest {
  private static final int HEADERS = 24;

  @TempDir Path folder;

  /** In each form, @ is the header's number and * stands for includes of all earlier headers. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "#pragma OPENCL EXTENSION all : disable|#ifndef H@|#define H@|*BODY|#endif",
        "#if !defined(H@) && !defined(OFF)|*BODY|#define H@|#endif",
        "#ifndef H@|#define H@|#ifndef ALONE@|*#endif|BODY|#endif",
        "#pragma once|#if __OPENCL_VERSION__ >= 100|*#endif|BODY",
        "#define H@|*BODY"
      })
  void headersThatIncludeAllEarlierOnesBuildWhateverGuardsThem(String form) throws IOException {
    boolean guardedOutside = form.startsWith("#define");
    String earlier = "";
    for (int i = 0; i < HEADERS; i++) {
      String body = "int f@() { return " + (i == 0 ? "1" : "f" + (i - 1) + "() + 1") + "; }";
      String text = form.replace("BODY", body).replace("@", "" + i).replace('|', '\n');
      write("h" + i + ".h", text.replace("*", earlier));
      String include = "#include \"h" + i + ".h\"\n";
      earlier =
          (guardedOutside ? "#ifndef H" + i + "\n" + include + "#endif\n" : include) + earlier;
    }
    // The first time round nothing is reached, so the copies that count are later ones.
    String all = "#ifdef NEVER\n" + earlier + "#endif\n" + earlier;

    assertThat(answer(program(all + answering("f" + (HEADERS - 1) + "()")))).isEqualTo(HEADERS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "const char* usage = R\"(\n  run kernels/*.cl\n)\";",
        "#if HOST",
        "#endif",
        "\3\2#\7 starts as SPIR-V does"
      })
  void aFaultyHeaderFailsTheBuildOnlyWhereItIsReached(String text) throws IOException {
    write("host.hpp", text);
    Program program = program("#ifdef HOST\n#include \"host.hpp\"\n#endif\n" + answering("3"));

    assertThat(answer(program)).isEqualTo(3);
    assertThat(failure(program.define("HOST")))
        .hasMessageContainingAll("main.cl:2:", folder.resolve("host.hpp").toString());
  }

  @Test
  void aHeaderOverTheLimitCountsOnlyWhereItIsReached() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(folder.resolve("huge.h").toFile(), "rw")) {
      file.setLength(17 << 20);
    }
    Program program = program("#ifdef HOST\n#include \"huge.h\"\n#endif\n" + answering("4"));

    assertThat(answer(program)).isEqualTo(4);
    assertThat(failure(program.define("HOST"))).hasMessageContaining("limit of 16 MiB");
  }

  @Test
  void headersNestedTooDeeplyCountOnlyWhereTheyAreReached() throws IOException {
    for (int i = 0; i < 210; i++) {
      write(i + ".h", "#include \"" + (i + 1) + ".h\"");
    }
    Program program = program("#ifdef HOST\n#include \"0.h\"\n#endif\n" + answering("5"));

    assertThat(answer(program)).isEqualTo(5);
    assertThat(failure(program.define("HOST"))).hasMessageContaining("limit of 200");
  }

  @Test
  void aHeaderThatComesOrGoesIsSeenAtTheNextBind() throws IOException {
    Path header = write("a.h", "");
    Program program =
        program(
            "#if __has_include(\"a.h\")\n#define N 1\n#else\n#define N 2\n#endif\n"
                + answering("N"));
    assertThat(answer(program)).isEqualTo(1);
    Files.delete(header);
    assertThat(answer(program)).isEqualTo(2);
    write("a.h", "");
    assertThat(answer(program)).isEqualTo(1);
  }

  private Program program(String text) throws IOException {
    return Program.file(write("main.cl", text));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
