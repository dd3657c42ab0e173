package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.FullOnly;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A program just within a limit works, and one past it is refused by that limit's name. */
class LargeJavaTest {
  /** The members are repeated, with a number for each # and the next for each @. */
  private static Program program(String body, int count, String repeated, String last) {
    String members =
        IntStream.range(0, count)
                .mapToObj(i -> repeated.replace("#", "" + i).replace("@", "" + (i + 1)) + "\n")
                .collect(joining())
            + last.replace("#", "" + count)
            + "@KernelMethod public static void large(int[] x) { %s }".formatted(body);
    Compiled compiled = Compiled.of(Family.CLASS, Family.FRAME.formatted(members), "-g");
    return Program.java(compiled.load(Family.CLASS));
  }

  private static int result(Program program) {
    int[] x = {1};
    try (Kernels kernels = Device.best().load(program)) {
      kernels.kernel("large").call(Range.of(1), x);
    }
    return x[0];
  }

  private static void isRefused(Program program, String reason) {
    assertThatThrownBy(() -> program.fingerprint(Device.best()))
        .isInstanceOf(BuildException.class)
        .hasMessageContainingAll("Random.java", reason)
        .message()
        .hasSizeLessThan(10_000);
  }

  private static Program chain(int depth) {
    return program(
        "x[0] = f0(x[0]);",
        depth,
        "static int f#(int a) { return f@(a) + 1; }",
        "static int f#(int a) { return a; }");
  }

  @Test
  void callsNestToALimit() {
    assertThat(result(chain(198))).isEqualTo(199);
    isRefused(chain(199), "limit of 200");
  }

  private static Program array(int length) {
    String body = "int[] own = new int[%d]; own[x[0]] = 5; x[0] = own[1] + own[2];";
    return program(body.formatted(length), 0, "", "");
  }

  @Test
  void anItemsMemoryHasALimit() {
    assertThat(result(array(4096))).isEqualTo(5);
    isRefused(array(4097), "limit is 16384");
    isRefused(array(Integer.MAX_VALUE), "limit is 16384");
  }

  @Test
  void anObjectThatDoublesIsRefused() {
    isRefused(
        program(
            "x[0] = f0(new Point(x[0], 1));",
            40,
            "static int f#(Object a) { return f@(new Two(a, a)); }",
            "record Two(Object a, Object b) {} static int f#(Object a) { return 1; }"),
        "1024 numbers");
  }

  private static Program tree(String leaf) {
    return program(
        "x[0] = f0(x[0]);",
        40,
        "static int f#(int a) { return f@(a) * f@(a + #); }",
        "static int f#(int a) { %s return a; }".formatted(leaf));
  }

  @Test
  void callsThatDoubleAreNotInlined() {
    assertThat(tree("").fingerprint(Device.best())).isNotEmpty();
  }

  @Test
  void callsThatDoubleAndMustBeInlinedAreRefused() {
    isRefused(tree("Item.barrier();"), "limit of 100000 instructions");
  }

  @Test
  @FullOnly
  void copiesOfMethodsThatDoubleAreRefused() {
    isRefused(
        program(
            "x[0] = f0(null);",
            40,
            "static int f#(Object a) { return f@(new Left(a)) + f@(new Right(a)); }",
            "record Left(Object a) {} record Right(Object a) {} static int f#(Object a) { return 1;"
                + " }"),
        "limit of 500000 instructions");
  }
}
