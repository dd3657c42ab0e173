package io.kernelbind.internal.source;

import static io.kernelbind.Fixtures.joined;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Fixtures;
import io.kernelbind.Program;
import io.kernelbind.internal.program.Recipe;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IncludesTest {
  @TempDir Path folder;

  @Test
  void quotesLookBesideTheIncluderAndBracketsInTheFolders() throws IOException {
    write("a.h", "int beside;");
    write("my headers/a.h", "int inFolder;");
    String option = "-I " + folder.resolve("my headers");

    assertThat(joined(program("#include \"a.h\"").option(option)))
        .contains("beside")
        .doesNotContain("inFolder");
    assertThat(joined(program("#include <a.h>").option(option)))
        .contains("inFolder")
        .doesNotContain("beside");
  }

  @Test
  void anIncludeInACommentOrAStringIsNone() throws IOException {
    write("a.h", "int pasted;");
    String source = "/*\n#include \"a.h\"\n*/\n// \\\n#include \"a.h\"\nf(\"#include <a.h>\");";
    assertThat(joined(program(source))).doesNotContain("pasted");
  }

  @Test
  void guardedHeadersThatAllIncludeEachOtherArePastedOnce() throws IOException {
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < 30; i++) {
      all.append("#include \"h").append(i).append(".h\"\n");
    }
    for (int i = 0; i < 30; i++) {
      String body = all + "int v" + i + ";\n";
      String guarded = "#ifndef H" + i + "\n#define H" + i + "\n" + body + "#endif";
      write("h" + i + ".h", i % 2 == 0 ? guarded : "#pragma once\n" + body);
    }
    assertThat(joined(program(all.toString())))
        .containsOnlyOnce("int v0;")
        .containsOnlyOnce("int v29;");
  }

  @Test
  void aHeaderUnderAConditionIsPastedAgainAfterIt() throws IOException {
    write("a.h", "#ifndef A\n#define A\nint a;\n#endif");
    assertThat(joined(program("#ifdef X\n#include \"a.h\"\n#endif\n#include \"a.h\"")))
        .containsSubsequence("int a;", "int a;");
  }

  @Test
  void hasIncludeSeesTheSameHeaders() throws IOException {
    write("a.h", "");
    assertThat(joined(program("#if __has_include(\"a.h\") && __has_include(<b.h>)\n#endif")))
        .contains("#if 1 && 0");
  }

  @Test
  void aHeaderThatIncludesItselfForEverIsAnError() throws IOException {
    write("a.h", "#include \"a.h\"");
    assertThat(joined(program("#include \"a.h\""))).contains("give it an include guard");
  }

  @Test
  void headersNestUpToTheLimit() throws IOException {
    for (int i = 0; i < Includes.MAX_DEPTH; i++) {
      write(i + ".h", "#include \"" + (i + 1) + ".h\"");
    }
    write(Includes.MAX_DEPTH + ".h", "int deepest;");

    assertThat(joined(program("#include \"1.h\""))).contains("deepest");
    assertThat(joined(program("#include \"0.h\"")))
        .containsPattern("#error .*limit of 200")
        .doesNotContain("deepest");
  }

  @Test
  void aHugeFileIsRefusedUnread() throws IOException {
    Path huge = folder.resolve("huge.cl");
    try (RandomAccessFile file = new RandomAccessFile(huge.toFile(), "rw")) {
      file.setLength(SourceText.MAX_SIZE + 1L);
    }
    assertThatThrownBy(() -> joined(Program.file(huge)))
        .hasMessageContainingAll("huge.cl", "limit of 16 MiB");
  }

  @Test
  void headersThatMultiplyAreRefusedAtTheSameLimit() throws IOException {
    for (int i = 0; i < 60; i++) {
      write(i + ".h", ("#include \"" + (i + 1) + ".h\"\n").repeat(2));
    }
    write("60.h", "int a;\n".repeat(1000));
    Program program = program("#include \"0.h\"");
    assertThatThrownBy(() -> joined(program)).hasMessageContaining("limit of 16 MiB");
  }

  @Test
  void largeHeadersInsideEachOtherAreRefusedBeforeAllAreRead() throws IOException {
    String rows = ("int " + "a".repeat(1 << 10) + ";\n").repeat(7 << 10);
    for (int i = 0; i < 5; i++) {
      write(i + ".h", "#include \"" + (i + 1) + ".h\"\n" + rows);
    }
    Recipe recipe = Fixtures.recipe(program("#include \"0.h\""));
    SourceReader files = new SourceReader(SourceText.MAX_SIZE);

    assertThatThrownBy(() -> Includes.join(recipe.root(), recipe.options(), files, (a, b) -> ""))
        .hasMessageContaining("limit of 16 MiB");
    assertThat(files.weight()).isLessThan(4L * rows.length());
  }

  @Test
  void whatIsLeftOpenInAHeaderIsReportedThere() throws IOException {
    Program program = program("#include \"a.h\"\n/* */\n#if 1\n#endif");
    write("a.h", "\n/* open");
    assertThatThrownBy(() -> joined(program)).hasMessageContaining("a.h:2:1: error: unterminated");
    write("a.h", "\n\n#ifdef X");
    assertThatThrownBy(() -> joined(program))
        .hasMessageContaining("a.h:3:1: error: #ifdef without");
  }

  @Test
  void aMissingProgramIsNamed() {
    assertThatThrownBy(() -> joined(Program.file(folder.resolve("no.cl"))))
        .hasMessageContainingAll("Cannot find", "no.cl");
    assertThatThrownBy(() -> joined(Program.file(folder)))
        .hasMessageContaining("not a regular file");
    assertThatThrownBy(() -> joined(Program.resource(getClass(), "no.cl")))
        .hasMessageContaining("io/kernelbind/internal/source/no.cl");
  }

  @Test
  void aNewHeaderThatHidesAnotherIsAChange() throws IOException {
    write("inc/a.h", "int a;");
    Program program = program("#include \"a.h\"").option("-I" + folder.resolve("inc"));
    SourceReader files = new SourceReader(SourceText.MAX_SIZE);
    Includes.join(
        Fixtures.recipe(program).root(),
        Fixtures.recipe(program).options(),
        files,
        (text, tokens) -> "");
    assertThat(files.isCurrent()).isTrue();

    write("a.h", "int b;");
    assertThat(files.isCurrent()).isFalse();
  }

  private Program program(String text) throws IOException {
    return Program.file(write("main.cl", text));
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
