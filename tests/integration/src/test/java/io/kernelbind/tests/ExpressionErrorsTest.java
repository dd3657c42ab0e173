package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.MismatchException;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Reduce;
import io.kernelbind.testing.Witnessed;
import java.util.HashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is wrong with an expression is refused, in the terms of its text. */
@Witnessed
class ExpressionErrorsTest {
  final Device device = Device.best();

  interface Slips extends Binding {
    @Each("x -> { if (x > 1) return 7; }")
    int[] noReturn(int[] x);

    @Reduce(value = "x -> x", by = "{ if (a > b) return a; }")
    int noReturnInBy(int[] x);

    @Each("(x, y) -> { float y = x * 2; }")
    void hides(int[] x, @Out float[] y);

    @Each("(x, y) -> { if (x) { float t = x, y = t; } }")
    void hidesInside(int[] x, @Out float[] y);

    @Each("x -> x + get_global_id(0)")
    int[] item(int[] x);

    @Each("half -> half / 2")
    int[] reserved(int[] half);

    @Each("x -> { return x++, x; }")
    int[] list(@InOut int[] x);
  }

  @Test
  void slipsAreRefusedByName() {
    var faults = new HashMap<String, String>();
    catchThrowableOfType(MismatchException.class, () -> device.bind(Slips.class))
        .mismatches()
        .forEach((method, fault) -> faults.put(method.getName(), fault));
    assertThat(faults.get("noReturn")).contains("end every path with a return");
    assertThat(faults.get("noReturnInBy")).contains("end every path with a return");
    assertThat(faults.get("hides")).contains("declares 'y' again");
    assertThat(faults.get("hidesInside")).contains("'y'", "declares it again");
    assertThat(faults.get("item")).contains("get_global_id", "use index");
    assertThat(faults.get("reserved")).contains("'half' is a reserved word");
    assertThat(faults.get("list")).contains("parentheses");
  }

  interface Numbered extends Binding {
    @Each("x -> x + position()")
    int[] number(int[] x);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int item(void) { return get_local_id(0); } int position(void) { return item(); }",
        "#define position() get_group_id(0)",
        "#define MAKE(a, b) int a##tion(void) { return get_global_##b(0); }\nMAKE(posi, id)",
        "int position(void) { barrier(CLK_LOCAL_MEM_FENCE); return 0; }"
      })
  void soIsAHelperThatAsksForItsWorkItem(String source) {
    assertThat(failure(Numbered.class, source)).contains("Numbered.number(int[])", "use index");
  }

  interface Guarded extends Binding {
    @Each("x -> { while (1) { GUARD(x > 1) return 7; } }")
    int[] inLoop(int[] x);
  }

  interface Conditional extends Binding {
    @Each("x -> { GUARD(x > 1) return 7; }")
    int[] alone(int[] x);
  }

  @Test
  void noMacroHidesAMissingReturn() {
    assertThat(failure(Conditional.class, "#define GUARD(c) if (c)")).contains("alone", "no value");
    assertThat(failure(Guarded.class, "#define GUARD(c) if (!(c)) break;")).contains("no value");
    assertThat(failure(Conditional.class, "#define GUARD(c, d) if (c)")).contains("{ GUARD(x > 1)");
    try (var sound = device.bind(Guarded.class, Program.of("#define GUARD(c) if (c)"))) {
      assertThat(sound.inLoop(new int[] {2})).containsExactly(7);
    }
  }

  interface Lost extends Binding {
    @Each("(x, y) -> x * 2")
    void twice(int[] x, @Out int[] y);
  }

  interface Called extends Binding {
    @Each("x -> root(x)")
    void root(@InOut float[] x);
  }

  @Test
  void aValueIsNotThrownAway() {
    assertThat(failure(Lost.class, "")).contains("twice", "writes nothing");
    assertThat(failure(Called.class, "#define root(v) sqrt(v)")).contains("writes nothing");
    try (var sound = device.bind(Called.class, Program.of("#define root(v) v = sqrt(v)"))) {
      float[] x = {9};
      sound.root(x);
      assertThat(Math.round(x[0])).isEqualTo(3);
    }
  }

  record Sample(int count, float NAN) {}

  record Clock(int local, int LOCAL) {}

  interface MacroName extends Binding {
    @Each("s -> s.count")
    int[] count(Sample[] s);
  }

  interface OneField extends Binding {
    @Each("c -> c.local")
    int[] local(Clock[] c);
  }

  record Ends(int low, int high) {}

  interface OneName extends Binding {
    record Ends(int high, int low) {}

    @Each("e -> e.low")
    int[] inner(Ends[] e);

    @Each("e -> e.low")
    int[] outer(ExpressionErrorsTest.Ends[] e);
  }

  @Test
  void namesThatClashInOpenClAreRefusedByName() {
    assertThat(failure(MacroName.class, "")).contains("Sample.NAN", "a macro has this");
    assertThat(failure(OneField.class, "")).contains("two components of Clock are both LOCAL");
    assertThat(failure(OneName.class, "")).contains("two different records are named Ends");
  }

  interface TwoSigns extends Binding {
    @Reduce(value = "x -> { if (x) return as_ulong(x); return x; }", by = "max(a, b)")
    long largest(long[] x);
  }

  @Test
  void longsOfBothSignsAreNotCompared() {
    assertThat(failure(TwoSigns.class, "")).contains("cast every return to one type");
  }

  interface Absolute extends Binding {
    @Each("x -> 1 + abs(x)")
    float[] size(float[] x);
  }

  interface Named extends Binding {
    @Each("(x,\n  N) -> x * N")
    float[] times(float[] x, float n);
  }

  interface Hidden extends Binding {
    @Each("(x, y) -> { float t = x, y = t; return y; }")
    float[] copy(float[] x, float[] y);
  }

  interface Halves extends Binding {
    @Each("(half x) -> x")
    float[] widen(short[] x);
  }

  @Test
  void theCompilersErrorsPointIntoTheText() {
    assertThat(failure(Absolute.class, ""))
        .contains("size(float[]):1:10: error", "'abs'", "use fabs", "\nx -> 1 + abs(x)\n")
        .hasLineCount(4);
    assertThat(failure(Named.class, "#define N 4")).contains(":2:3: error", "\n  N) -> x * N\n");
    assertThat(failure(Hidden.class, "")).contains(":1:26: error: redefinition of 'y'");
  }

  @Test
  void aDeviceThatLacksHalfSaysSo() {
    assumeFalse(device.extensions().contains("cl_khr_fp16"));
    assertThat(failure(Halves.class, "")).contains("lacks cl_khr_fp16", "(half x) -> x");
  }

  private String failure(Class<? extends Binding> type, String source) {
    var failure =
        catchThrowableOfType(BuildException.class, () -> device.bind(type, Program.of(source)));
    assertThat(failure.getMessage()).doesNotContain("kernelbind_", "_cl_", "<generated>");
    return String.valueOf(failure.getMessage());
  }
}
