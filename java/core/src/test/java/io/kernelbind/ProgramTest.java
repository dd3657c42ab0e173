package io.kernelbind;

import static io.kernelbind.Fixtures.joined;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramTest {
  private static final Program EMPTY = Program.of("");

  @Source(resource = "shapes.cl", defines = "N=2", options = "-cl-mad-enable")
  interface Annotated {}

  interface Heir extends Annotated {}

  @Source("shapes.cl")
  interface NameAsText {}

  interface TwoSources extends Annotated, NameAsText {}

  @Test
  void aProgramIsAValue() {
    Program same =
        Program.resource(Annotated.class, "./shapes.cl").define("N", 2).option("-cl-mad-enable");
    assertThat(Program.of(Heir.class)).isEqualTo(same).hasSameHashCodeAs(same);
    assertThat(same).isNotEqualTo(same.profiled()).isNotEqualTo(same.define("N", 3));
  }

  @Test
  void tenTimesTheDefinesAndOptionsTakeAboutTenTimesTheMemory() {
    assertThat(allocatedByChainOf(10_000)).isLessThan(20 * allocatedByChainOf(1_000));
  }

  private static long allocatedByChainOf(int steps) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Program program = EMPTY;
    for (int i = 0; i < steps; i++) {
      program = program.define("D" + i, i).option("-I f" + i + " -w").define("LAST", i);
    }
    assertThat(program.recipe().options().defines()).hasSize(steps + 1);
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void programsThatShareTheirStartStayApart() {
    Program start = EMPTY.define("A", 1).define("B", 2);
    Program one = start.define("A", 3);
    Program other = start.define("C", 4);

    assertThat(start).isEqualTo(EMPTY.option("-DA=0 -DA=1 -DB=2"));
    assertThat(joined(one)).contains("#define B 2\n#define A 3\n").doesNotContain("#define C");
    assertThat(joined(other)).contains("#define A 1\n#define B 2\n#define C 4\n");
  }

  @Test
  void aWrongAnnotationSaysWhatToWrite() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Program.of(NameAsText.class))
        .withMessageContaining("@Source(resource = \"shapes.cl\")");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Program.of(TwoSources.class))
        .withMessageContaining("one of its own");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Program.of(Runnable.class))
        .withMessageContaining("has no @Source");
  }

  @Test
  void definesAndFoldersNeverReachTheDriversCommandLine() {
    Program program = EMPTY.option("-D A -DT=\"unsigned int\" -I my headers -cl-std=CL1.2 -D A=2");
    assertThat(program.recipe().options().driverLine()).isEqualTo("-cl-std=CL1.2");
    assertThat(program.recipe().options().folders()).containsExactly("my headers");
    assertThat(joined(program))
        .contains("#define T unsigned int\n", "#define A 2\n")
        .containsOnlyOnce("#define A");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fast", "-D", "-D 1A", "-D A=\"b", "-w\0"})
  void aMalformedOptionIsRefused(String option) {
    assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.option(option));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1\n2", "1 \\", "1 /* open"})
  void aDefineCannotSpillIntoTheSource(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.define("A", text));
  }

  @Test
  void nullIsABadArgument() {
    assertThatIllegalArgumentException().isThrownBy(() -> Program.file(null));
    assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.define(null, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> EMPTY.writeModule(Path.of("k"), null, true));
  }

  @Test
  void compiledCodeTakesNoDefines() {
    Path file = Path.of("k");
    assertThatIllegalStateException().isThrownBy(() -> Program.module(file).define("A"));
    assertThatIllegalStateException().isThrownBy(() -> Program.spirv(file).option("-DA"));
  }
}
