package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceImage;
import io.kernelbind.MismatchException;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A kernel must ask about every dimension that {@code @Over} gives its range. */
@Witnessed
class OverDimensionsTest {
  private static final Program PROGRAM =
      Program.of(
              """
              #define PASTE(a, b) a##b
              #define ID(d) PASTE(get_global, _id)((d))
              #define KERNEL(name) kernel void PASTE(name, Pasted)(global int *x)
              #define X get_global_id(0)
              size_t row(void) { return get_global_id(1); }
              size_t (bracketed)(void) { return get_global_id(1); }
              size_t id(uint d) { return get_global_id(d); }
              size_t outer(uint e) { return id(e); }
              size_t next(uint d) { d++; return get_global_id(d); }

              kernel void flat(global int *x) { x[X]++; /* get_global_id(1) */ }
              kernel void flatHelped(global int *x) { x[outer(0)]++; }
              KERNEL(flat) { x[ID(0)]++; }
              kernel void flatSkipped(global int *x) {
              #if DOWN == 0
                x += 2 * row();
              #endif
                x[X]++;
              }

              kernel void plane(global int *x) { x[2 * row() + X]++; }
              kernel void helped(global int *x) { x[2 * outer(1) + outer(0)]++; }
              kernel void changed(global int *x) { x[2 * next(0) + X]++; }
              kernel void computed(global int *x) { x[2 * get_global_id(2 - 1) + X]++; }
              kernel void brackets(global int *x) { x[2 * bracketed() + X]++; }
              KERNEL(plane) { x[2 * ID(DOWN) + X]++; }
              __attribute__((reqd_work_group_size(1, 1, 1)))
              kernel void groups(global int *x) { x[2 * get_group_id(1u) + X]++; }

              kernel void noMiddle(global int *x) { x[4 * get_global_id(2) + X]++; }
              kernel void down(global int *x) { x[row()]++; }
              kernel void counted(global int *x, global int *taken) { x[atomic_inc(taken)]++; }
              """)
          .define("DOWN", 1);

  interface Wrong extends Binding {
    void flat(@Over int[][] x);

    void flatHelped(@Over int[][] x);

    void flatPasted(@Over int[][] x);

    void flatSkipped(@Over int[][] x);

    void plane(@Over int[][][] x);

    void noMiddle(@Over int[][][] x);

    @Name("plane")
    void right(@Over int[][] x);
  }

  interface Right extends Binding {
    void plane(@Over int[][] x);

    void helped(@Over int[][] x);

    void changed(@Over int[][] x);

    void computed(@Over int[][] x);

    void brackets(@Over int[][] x);

    void planePasted(@Over int[][] x);

    void groups(@Over int[][] x);

    int counted(@Over int[][] x);

    void down(@Over int[][] x);

    void flat(Range range, int[][] x);

    @Name("flat")
    void anything(@Over Object x);
  }

  private static void refusesTheWrong(Program program) {
    assertThatThrownBy(() -> Device.best().bind(Wrong.class, program))
        .hasMessageContainingAll(
            "Wrong.flat: parameter 'x'", "get_global_id(1)", "get_global_id(2)", "pass a Range")
        .isInstanceOfSatisfying(
            MismatchException.class,
            e ->
                assertThat(e.mismatches().keySet())
                    .map(Method::getName)
                    .containsExactlyInAnyOrder(
                        "flat", "flatHelped", "flatPasted", "flatSkipped", "plane", "noMiddle"));
  }

  @Test
  void aKernelThatLeavesOutADimensionIsRefusedAtBind() {
    refusesTheWrong(PROGRAM);
  }

  @Test
  void aKernelThatAsksInAnyWayDoesEveryElement() {
    int[][] x = new int[2][2];
    try (Right right = Device.best().bind(Right.class, PROGRAM)) {
      right.plane(x);
      right.helped(x);
      right.changed(x);
      right.computed(x);
      right.brackets(x);
      right.planePasted(x);
      right.groups(x);
      right.flat(Range.of(4), x);
      assertThat(right.counted(x)).isEqualTo(4);
    }
    assertThat(x).isDeepEqualTo(new int[][] {{9, 9}, {9, 9}});
  }

  @Test
  void whatOnlyTheValueShowsIsRefusedAtTheCall() {
    int[][] column = {{1}, {2}};
    int[] line = {1, 2};
    try (Right right = Device.best().bind(Right.class, PROGRAM)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> right.anything(column))
          .withMessageContainingAll("Right.anything", "'x'", "get_global_id(1)");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> right.down(new int[2][2]))
          .withMessageContaining("get_global_id(0)");
      right.down(column);
      right.anything(line);
    }
    assertThat(column).isDeepEqualTo(new int[][] {{2}, {3}});
    assertThat(line).containsExactly(2, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aModuleKnowsItsKernelsDimensions(boolean withSource, @TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("rows.kbm");
    PROGRAM.writeModule(file, List.of(Device.best()), withSource);
    refusesTheWrong(Program.module(file));
    Device.best().bind(Right.class, Program.module(file)).dispose();
  }

  interface Plane extends Binding {
    void plane(@Over int[][] x);
  }

  @Test
  void aProgramWithTheSameSignaturesIsJudgedByItsOwnText() {
    String kernel = " kernel void plane(global int *x) { x[get_global_id(0) + 2 * row()]++; }";
    for (String right : List.of("{ return get_global_id(1); }", "<% return get_global_id(1); %>")) {
      Device.best().bind(Plane.class, Program.of("int row(void) " + right + kernel)).dispose();
    }
    Program wrong = Program.of("int row(void) { return 0; }" + kernel);
    assertThatThrownBy(() -> Device.best().bind(Plane.class, wrong))
        .isInstanceOf(MismatchException.class);
  }

  interface Images extends Binding {
    void line(@Over DeviceImage image);

    void lines(@Over DeviceImage image);

    void picture(@Over DeviceImage image);

    void whole(@Over DeviceImage image);

    void pictures(@Over DeviceImage image);

    void volume(@Over DeviceImage image);
  }

  @Test
  void anImageHasTheDimensionsOfItsType() {
    assumeTrue(Device.best().hasImages());
    Program program =
        Program.of(
            """
            kernel void line(image1d_t image) { get_global_id(0); }
            kernel void lines(image1d_array_t image) { get_global_id(0); }
            kernel void picture(image2d_t image) { get_global_id(0); }
            kernel void whole(image2d_t image) { get_global_id(0); get_global_id(1); }
            kernel void pictures(image2d_array_t image) { get_global_id(0); get_global_id(1); }
            kernel void volume(image3d_t image) { get_global_id(0); get_global_id(1); }
            """);
    assertThatThrownBy(() -> Device.best().bind(Images.class, program))
        .isInstanceOfSatisfying(
            MismatchException.class,
            e ->
                assertThat(e.mismatches().keySet())
                    .map(Method::getName)
                    .containsExactlyInAnyOrder("lines", "picture", "pictures", "volume"));
  }
}
