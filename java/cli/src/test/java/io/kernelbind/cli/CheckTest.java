package io.kernelbind.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class CheckTest {
  private Sandbox sandbox;

  @BeforeEach
  void writeAKernel(@TempDir Path folder) throws IOException {
    sandbox = new Sandbox(folder);
    sandbox.write("p/fill.cl", "kernel void fill(global int *out, int value) { *out = value; }");
  }

  /** The body starts on line 2. */
  private Path java(String name, String body) throws IOException {
    return sandbox.write("p/" + name + ".java", "package p; import io.kernelbind.*;\n" + body);
  }

  private static List<String> places(Sandbox.Result result) {
    assertThat(result.status()).isEqualTo(Status.ERRORS);
    return result.errors().stream()
        .map(line -> line.substring(0, line.indexOf(": error")))
        .toList();
  }

  @Test
  void findsNestedLocalInheritedAndGenericInterfacesInFoldersAndJars() throws IOException {
    java(
        "App",
        """
        class App {
          static { if (true) throw new AssertionError("must not be initialized"); }
          @Source(resource = "fill.cl")
          interface Fill<A> extends Binding { void fill(Range range, A out, int value); }
          interface Ints extends Fill<int[]> {}
          interface BoundAtRunTime extends Binding { void other(Range range); }
          void method() { interface Local extends Fill<DeviceArray<int[]>> {} }
        }
        """);
    assertThat(sandbox.build().check().succeeded()).startsWith("Checked 3 interfaces");

    String jar = sandbox.root().resolve("app.jar").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", jar, "-C", sandbox.classes().toString(), ".");
    assertThat(Sandbox.run("check", jar).succeeded()).startsWith("Checked 3 interfaces");
  }

  @Test
  void pointsAtTheMethodOfAWrongExpression() throws IOException {
    Path file =
        java(
            "Maths",
            """
            interface Maths extends Binding {
              @Each("x -> x") int[] same(int[] x);
              @Each("x -> y") float[] same(float[] x);
            }
            interface Sums extends Binding {
              @Reduce("(x, y) -> x") int sum(int[] x);
            }
            """);
    int first = Files.readAllLines(file).indexOf("interface Maths extends Binding {") + 1;
    assertThat(sandbox.build().check().errors())
        .satisfiesExactly(
            error -> assertThat(error).startsWith(file + ":" + (first + 2) + ":").contains("'y'"),
            error ->
                assertThat(error).startsWith(file + ":" + (first + 5) + ":").contains("2 names"));
  }

  @Test
  void givesEachWrongMethodItsOwnLine() throws IOException {
    Path base =
        java(
            "Base",
            """
            interface Base extends Binding {
              void fill(Range range, long[] out, int value);
            }
            """);
    Path file =
        java(
            "NamedOtherwise",
            """
            // interface Fill { void fill(Range range, float[] out, int value); }
            @Source(resource = "fill.cl")
            interface Fill extends Base {
              void fill(Range range, int[] out, int value);
              void fill(
                  Range range, @Out float[] out, int value);
              @Name("fill")
              void renamed(Range range, int[] out);
              void fill(Range range, io.kernelbind.DeviceArray<float[]> out, int value);
              void fil(Range range, int[] out, int value);
            }
            """);

    assertThat(places(sandbox.build().check()))
        .containsExactly(base + ":3", file + ":6", file + ":9", file + ":10", file + ":11");
  }

  @Test
  void tracesErrorsToHeadersAndInlineText() throws IOException {
    Path header = sandbox.write("p/sub folder/h.h", "\n\nconstant int k = undeclared;\n");
    sandbox.write("p/uses.cl", "#include \"sub folder/h.h\"\nkernel void uses() {}");
    Path file =
        java(
            "All",
            """
            @Source(resource = "uses.cl") interface Uses extends Binding {}
            @Source(resource = "uses.cl") interface UsesToo extends Binding {}
            @Source(
                \"""
                kernel void block(global int *x) {
                  *x = typo;
                }
                \""")
            interface Block extends Binding {}
            @Source("kernel void joined(global int *x) {\\n"
                + "  *x = 1;\\n"
                + "  *x = slip;\\n"
                + "}")
            interface Joined extends Binding {}
            @Source(resource = "absent.cl") interface Absent extends Binding {}
            @Source(resource = "fill.cl") interface NoBinding {}
            """);

    Sandbox.Result result = sandbox.build().check();

    assertThat(places(result))
        .containsExactlyInAnyOrder(
            header + ":3", file + ":7", file + ":13", file + ":16", file + ":17");
    assertThat(result.err())
        .containsIgnoringNewLines("constant int k = undeclared;" + " ".repeat(17) + "^")
        .contains("p/absent.cl", "must extend io.kernelbind.Binding");
  }

  private static List<String> warnings(Sandbox.Result result) {
    return result
        .err()
        .lines()
        .filter(line -> line.contains(": warning: "))
        .map(line -> line.substring(0, line.indexOf(": warning")))
        .toList();
  }

  @Test
  @FullOnly
  void showsWarningsAtTheUsersLinesEveryTimeAndFailsOnRequest() throws IOException {
    Path header = sandbox.write("p/h.h", "int sign_of(int n) {\n  if (n > 0) return 1;\n}");
    Path kernel =
        sandbox.write(
            "p/sloppy.cl",
            """
            #include "h.h"
            kernel void sloppy(global int *x) {
              int a[4] = {0};
              *x = a[4] + sign_of(*x);
            }
            """);
    Path file =
        java(
            "All",
            """
            @Source(resource = "sloppy.cl") interface Sloppy extends Binding {}
            @Source("kernel void k(global int *x, int n) { if (n = 0) *x = 1; }")
            interface Inline extends Binding {}
            interface Maths extends Binding {
              @Each("x -> { int n; if (n = x) return 1; return 2; }") int[] test(int[] x);
            }
            """);
    sandbox.build();
    String[] all = {header + ":3", kernel + ":4", file + ":3", file + ":6"};

    Sandbox.Result shown = sandbox.check();
    assertThat(shown.status()).isEqualTo(Status.OK);
    assertThat(warnings(shown)).containsExactlyInAnyOrder(all);
    assertThat(shown.err()).contains("*x = a[4] + sign_of(*x);").doesNotContain("kernelbind_");

    Sandbox.Result strict = sandbox.check("--fail-on-warning");
    assertThat(strict.status()).isEqualTo(Status.ERRORS);
    assertThat(warnings(strict)).containsExactlyInAnyOrder(all);

    Sandbox.Result alone = sandbox.command("check", "--fail-on-warning", "p/sloppy.cl");
    assertThat(alone.status()).isEqualTo(Status.ERRORS);
    assertThat(warnings(alone)).containsExactlyInAnyOrder(header + ":3", kernel + ":4");
  }

  @Test
  void neverWarnsOfGeneratedCodeOrOfTheShippedHeaders() throws IOException {
    sandbox.write(
        "p/tidy.cl",
        """
        // The compiler now has much to say of both.
        #pragma clang diagnostic warning "-Wmissing-prototypes"
        #pragma clang diagnostic warning "-Wconversion"
        #pragma clang diagnostic warning "-Wfloat-equal"
        #pragma clang diagnostic warning "-Wdeclaration-after-statement"
        #include <kernelbind/atomic.h>
        #include <kernelbind/group.h>
        #include <kernelbind/random.h>
        """);
    java(
        "Tidy",
        """
        @Source(resource = "tidy.cl")
        interface Tidy extends Binding {
          @Each("(x, unused) -> x") int[] same(int[] x, int unused);
          @Reduce(value = "x -> x", by = "max(a, b)") float largest(float[] x);
        }
        """);

    Sandbox.Result result = sandbox.build().check("--fail-on-warning");
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isEqualTo(Status.OK);
  }

  @Test
  void takesDefinesForAnInterfaceOrSkipsIt() throws IOException {
    java(
        "Outer",
        """
        class Outer {
          @Source("kernel void k(global T *x) {}")
          interface K extends Binding { void k(Range range, float[] x); }
        }
        """);
    sandbox.build();

    assertThat(sandbox.check().status()).isEqualTo(Status.ERRORS);
    assertThat(sandbox.check("--skip", "p.Outer.K").succeeded()).contains("no interface");
    assertThat(
            sandbox
                .command("check", "--class-path", sandbox.classes(), "-DT=float", "p.Outer.K")
                .succeeded())
        .startsWith("Checked 1 interface ");
  }

  @Test
  void checksAFileThatNothingBinds() throws IOException {
    Path file = sandbox.write("p/raw.cl", "kernel void raw(global int *x) {\n  *x = N;\n}");

    assertThat(places(sandbox.command("check", "p/raw.cl"))).containsExactly(file + ":2");
    assertThat(places(Sandbox.run("check", file))).containsExactly(file + ":2");
    assertThat(Sandbox.run("check", file, "-D", "N=1").succeeded()).contains("1 other file");
  }

  @Test
  void reportsAnInterfaceThatCannotBeLoaded() throws IOException {
    java(
        "All",
        """
        interface Gone {}
        @Source(resource = "fill.cl") interface Orphan extends Binding, Gone {}
        class Unrelated implements Gone {}
        """);
    Files.delete(sandbox.build().classes().resolve("p/Gone.class"));

    assertThat(sandbox.check().errors()).singleElement().asString().contains("p.Orphan", "p/Gone");
  }

  @Test
  void findsTheLineInAnotherLanguageOrElseNamesTheInterface() throws IOException {
    Path source =
        java(
            "Fill",
            "@Source(resource = \"fill.cl\") interface Fill extends Binding { void fill(Range r);"
                + " }");
    sandbox.build();
    Files.delete(source);
    assertThat(places(sandbox.check())).containsExactly("p.Fill");

    Path kotlin =
        sandbox.write(
            "Kernels.kt", "package p\n\ninterface Fill : Binding {\n  fun fill(r: Range)\n}");
    assertThat(places(sandbox.check())).containsExactly(kotlin + ":4");
  }
}
