package io.kernelbind.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever the kernels' size, {@code generate} writes what compiles and binds, or says why not. */
@Witnessed
class JvmLimitsTest {
  private Sandbox sandbox;

  @BeforeEach
  void open(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
  }

  @Test
  void aStructThatNoRecordCanHoldIsBytes() throws IOException {
    String source =
        """
        typedef struct { %s } Wide;
        typedef struct { %s int last; } Widest;
        typedef struct { %s } JustOver;
        typedef struct { Wide inner[2]; } Outer;
        typedef struct {} Empty;
        typedef struct { %s } Wordy;
        typedef struct { int x; } %s;
        kernel void wide(constant Wide *a, Wide b, global Outer *c, global JustOver *d) {}
        kernel void odd(global Empty *a, global Wordy *b, global %5$s *c) {}
        kernel void widest(global Widest *a, Widest b) {}
        """
            .formatted(
                repeat(130, "long p%d;", " "),
                repeat(126, "long p%d;", " "),
                repeat(254, "char p%d;", " "),
                repeat(100, "int " + "n".repeat(700) + "%d;", " "),
                "L".repeat(300));

    generate(source).succeeded();

    assertThat(written())
        .content()
        .contains(
            "void wide(Range range, byte[] a, byte[] b, byte[] c, byte[] d);",
            "void widest(Range range, Widest[] a, Widest b);");
    assertThat(sandbox.build().check().succeeded()).startsWith("Checked 1 interface");
  }

  @Test
  void aKernelThatNoMethodCanHoldIsLeftOut() throws IOException {
    Sandbox.Result result =
        generate(
            kernel("many", 300, "char")
                + kernel("longs", 127, "long")
                + kernel("widest", 253, "char"));

    result.succeeded();
    assertThat(result.err())
        .contains("big.cl:1: warning: many is left out", "longs is left out", "Device.load");
    assertThat(written()).content().contains("void widest(").doesNotContain("many", "longs");
    assertThat(sandbox.build().check().succeeded()).startsWith("Checked 1 interface");
  }

  @Test
  void aFileWithNoOtherKernelIsRefused() throws IOException {
    assertRefused(generate(kernel("many", 254, "char")), "no kernel in this file can be");
  }

  @Test
  void moreMethodsThanCanBeBoundAreRefused() throws IOException {
    assertRefused(generate(repeat(40, kernel("k%d", 100, "global int*"), "")), "Split the file");
  }

  @Test
  void aNameThatIsTooLongIsRefused() throws IOException {
    assertRefused(generate("kernel void k(int " + "n".repeat(70_000) + ") {}"), "Shorten it");
  }

  private Sandbox.Result generate(String source) throws IOException {
    sandbox.write("big.cl", source);
    return sandbox.command("generate", "big.cl", "--output", sandbox.sources());
  }

  private Path written() {
    return sandbox.sources().resolve("Big.java");
  }

  private void assertRefused(Sandbox.Result result, String remedy) {
    assertThat(result.errors()).singleElement().asString().contains("big.cl", remedy);
    assertThat(written()).doesNotExist();
  }

  private static String kernel(String name, int parameters, String type) {
    return "kernel void " + name + "(" + repeat(parameters, type + " p%d", ", ") + ") {}\n";
  }

  private static String repeat(int times, String format, String separator) {
    return IntStream.range(0, times).mapToObj(format::formatted).collect(joining(separator));
  }
}
