package io.kernelbind.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class JavaKernelsTest {
  private static final String SQUARES =
      """
      final class Squares {
        @KernelMethod
        static void square(int[] x) {
          int i = Item.globalId(0);
          x[i] *= x[i];
        }
      }
      """;

  private static final String NOISY =
      """
      final class Noisy {
        @KernelMethod
        static void square(int[] x) {
          x[0] = product(x[0], x[0]);
        }

        static int product(int a, int b) {
          return a == 0 ? 0 : b + product(a - 1, b);
        }
      }
      """;

  private Sandbox sandbox;

  @BeforeEach
  void makeASandbox(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
  }

  /** The body starts on line 2. */
  private Path java(String name, String body) throws IOException {
    return sandbox.write(name + ".java", "package p; import io.kernelbind.*;\n" + body);
  }

  private Path binding(String kernels, String parameter) throws IOException {
    return java(
        "p/Squarer",
        """
        @Source(java = %s.class)
        interface Squarer extends Binding {
          void square(Range range, %s x);
        }
        """
            .formatted(kernels, parameter));
  }

  private Sandbox.Result precompile(String name) {
    return sandbox.command(
        "precompile", "--class-path", sandbox.classes(), "--output", sandbox.classes(), name);
  }

  @Test
  void checksAClassAloneOrThroughItsInterfaceAndWarnsOfNothing() throws IOException {
    java("p/Squares", SQUARES);
    assertThat(sandbox.build().check("--fail-on-warning").succeeded())
        .startsWith("Checked 0 interfaces, 1 class and");
    assertThat(sandbox.command("check", "--class-path", sandbox.classes(), "p.Squares").succeeded())
        .contains("1 class");

    binding("Squares", "int[]");
    Sandbox.Result result = sandbox.build().check("--fail-on-warning", "-DFOR_OTHERS=1");
    assertThat(result.succeeded()).startsWith("Checked 1 interface and");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void aRefusalHasItsFileItsLineAndItsCalls() throws IOException {
    Path file = java("p/Noisy", NOISY);
    Sandbox.Result alone = sandbox.build().check();
    binding("Noisy", "int[]");
    Sandbox.Result bound = sandbox.build().check();

    assertThat(alone.status()).isEqualTo(Status.ERRORS);
    assertThat(alone.errors()).singleElement().asString().startsWith(file + ":9: error: ");
    assertThat(alone.err())
        .containsIgnoringCase("recurs")
        .contains(file + ":5: note: called by p.Noisy.square");
    assertThat(bound.err()).isEqualTo(alone.err());
    assertThat(precompile("p.Noisy").err()).isEqualTo(alone.err());
    assertThat(sandbox.classes().resolve("p/Noisy.kbm")).doesNotExist();
  }

  @Test
  void eachKernelThatIsRefusedIsReported() throws IOException {
    Path file =
        java(
            "p/Two",
            """
            final class Two {
              @KernelMethod static void a(long[] x) { x[0] = System.nanoTime(); }
              @KernelMethod static void b(long[] x) { x[0] = 1; }
              @KernelMethod static void c(long[] x) { System.out.println(x[0]); }
            }
            """);

    assertThat(sandbox.build().check().errors())
        .satisfiesExactly(
            error -> assertThat(error).startsWith(file + ":3: "),
            error -> assertThat(error).startsWith(file + ":5: "));
  }

  @Test
  void aRefusalThatTwoKernelsMeetHasTheCallsOfEach() throws IOException {
    Path file =
        java(
            "p/Two",
            """
            final class Two {
              static long now() { return System.nanoTime(); }
              @KernelMethod static void a(long[] x) { x[0] = now(); }
              @KernelMethod static void b(long[] x) { x[0] = now(); }
            }
            """);

    assertThat(sandbox.build().check().err().lines().map(line -> line.split(": ", -1)[0]))
        .containsExactly(file + ":3", file + ":4", file + ":3", file + ":5");
  }

  @Test
  void findsAFileOutsideItsPackagesFolder() throws IOException {
    sandbox.write("Noisy.java", "package p.other;");
    Path file = java("elsewhere/Noisy", NOISY);

    assertThat(sandbox.build().check().errors()).singleElement().asString().startsWith(file + ":9");
  }

  @Test
  void aMethodThatDoesNotFitItsKernelHasItsOwnLine() throws IOException {
    java("p/Squares", SQUARES);
    Path file = binding("Squares", "float[]");

    assertThat(sandbox.build().check().errors())
        .singleElement()
        .asString()
        .startsWith(file + ":4: ")
        .contains("float[]");
  }

  @Test
  void skipsAClassOrTheInterfaceThatNamesIt() throws IOException {
    java("p/Noisy", NOISY);
    assertThat(sandbox.build().check("--skip", "p.Noisy").succeeded()).startsWith("Found no");
    binding("Noisy", "int[]");
    assertThat(sandbox.build().check("--skip", "p.Squarer").succeeded()).startsWith("Found no");
  }

  @Test
  void anInstanceMethodIsAnErrorUnlessAStaticOneStandsForIt() throws IOException {
    java(
        "p/Outer",
        """
        final class Outer {
          static final Companion COMPANION = new Companion();
          @KernelMethod static void clear(int[] x) { COMPANION.clear(x); }
          static final class Companion {
            @KernelMethod void clear(int[] x) { x[0] = 0; }
          }
        }
        """);
    assertThat(sandbox.build().check().succeeded()).contains("1 class");

    Path file = java("p/Lone", "final class Lone { @KernelMethod void clear(int[] x) {} }");
    assertThat(sandbox.build().check().errors())
        .singleElement()
        .asString()
        .startsWith(file + ":2: ")
        .contains("static");
  }

  @Test
  void anInitializerThatThrowsIsAnErrorOfItsClass() throws IOException {
    Path file =
        java(
            "p/Table",
            """
            final class Table {
              static final int[] VALUES = new int[Integer.parseInt("many")];
              @KernelMethod static void look(int[] x) { x[0] = VALUES[x[0]]; }
            }
            """);

    Sandbox.Result result = sandbox.build().check();
    assertThat(result.errors()).singleElement().asString().startsWith(file + ":");
    assertThat(result.err()).contains("many");
  }

  @Test
  void precompilesAClassOrAnInterface() throws Exception {
    java("p/Squares", SQUARES);
    binding("Squares", "int[]");
    sandbox.build();

    for (String name : new String[] {"Squares", "Squarer"}) {
      precompile("p." + name).succeeded();
      assertThat(Files.size(sandbox.classes().resolve("p/" + name + ".kbm"))).isPositive();
      int[] x = {2, 3};
      try (var loader = new URLClassLoader(new URL[] {sandbox.classes().toUri().toURL()});
          Kernels kernels =
              Device.best().load(Program.module(loader.loadClass("p.Squares"), name + ".kbm"))) {
        kernels.kernel("square").call(Range.of(2), x);
      }
      assertThat(x).containsExactly(4, 9);
    }
  }
}
