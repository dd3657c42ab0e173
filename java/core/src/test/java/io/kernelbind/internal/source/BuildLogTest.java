package io.kernelbind.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.Fixtures;
import io.kernelbind.Program;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildLogTest {
  private static final String JOINED =
      LineMap.directive("<defines>", 1)
          + "#define N 1\n"
          + LineMap.directive("C:\\my files\\a.h", 7)
          + "\t/* é */ oops;\n";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "error: C:\\my files\\a.h:7:11: unknown",
        "error: C:\\my files\\a.h:7:11 <Spelling=b.h:1:2>: unknown",
        "C:\\my files\\a.h:7:11: error: unknown\n oops;\n ^",
        "C:\\\\my files\\\\a.h:7:11: error: unknown",
        "<kernel>:4:11: error: unknown",
        "input.cl:4:11: fatal error: unknown"
      })
  void everyDriversFormReadsTheSame(String log) {
    assertThat(failure(log))
        .hasMessage(
            "Failed:\nC:\\my files\\a.h:7:10: error: unknown\n\t/* é */ oops;\n\t        ^");
  }

  @Test
  void warningsAreListedButNotShownBesideErrors() {
    BuildException failure = failure("<kernel>:2:1: warning: odd\n<kernel>:4:1: error: bad");
    assertThat(failure).hasMessageContaining("bad").hasMessageNotContaining("odd");
    assertThat(failure.diagnostics())
        .extracting(Diagnostic::file)
        .startsWith("<defines>")
        .hasSize(2);
  }

  @Test
  void aLogWithNoPlaceIsShownAsItIs() {
    assertThat(failure("ptxas fatal: Unresolved extern function 'f'\n"))
        .hasMessage("Failed:\nptxas fatal: Unresolved extern function 'f'");
  }

  @Test
  void aFloodOfErrorsIsCutShort() {
    BuildException failure = failure("<kernel>:4:1: error: bad\n".repeat(1000));
    assertThat(failure.getMessage()).hasLineCount(62).endsWith("more messages in log().");
    assertThat(failure.log()).hasLineCount(1000);
  }

  @Test
  void aMissingHeaderShowsTheIncludeEvenIfTheDriverIgnoresLineMarks() {
    String joined = Fixtures.joined(Program.of("\n#include \"absent.h\""));
    List<String> lines = joined.lines().toList();
    String error =
        lines.stream().filter(line -> line.startsWith("#error")).findFirst().orElseThrow();
    String log = "input.cl:" + (lines.indexOf(error) + 1) + ":2: error: " + error.substring(7);

    Diagnostic diagnostic = BuildLog.parse(log, joined).get(0);
    assertThat(diagnostic.toString())
        .startsWith("<source>:2:2: error: cannot find the header \"absent.h\"");
    assertThat(diagnostic.sourceLine()).isEqualTo("#include \"absent.h\"");
  }

  private static BuildException failure(String log) {
    return BuildLog.failure("Failed:", BuildLog.parse(log, JOINED), log);
  }
}
