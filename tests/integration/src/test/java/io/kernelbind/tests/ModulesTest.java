package io.kernelbind.tests;

import static io.kernelbind.tests.Programs.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Local;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class ModulesTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("test.root"), "java/core/src/test/resources/io/kernelbind");

  @TempDir Path folder;

  record Point(float x, float y) {}

  record Body(byte tag, float[] at, int[] counts) {}

  interface Shapes extends Binding {
    void scale(Range range, float[] in, @Out float[] out, float factor);

    void move(Range range, Body[] bodies, Point by, int[] extra, Local scratch);
  }

  @Test
  void aModuleRunsWithoutItsSourceAndOnlyOnItsOwnDevice() throws IOException {
    Device device = Device.best();
    Path source = FIXTURES.resolve("shapes.cl");
    Path file = folder.resolve("shapes.kbm");
    Program.file(source).writeModule(file, List.of(device), false);
    Program module = Program.module(file);
    device.trim();
    long compiled = Witness.count("calls.clCreateProgramWithSource");

    runs(module);

    assertThat(Witness.count("calls.clCreateProgramWithSource")).isEqualTo(compiled);
    assertThat(Jvm.of(Refusal.class, file).witness("name=Another").succeed())
        .contains("shapes.kbm has no code for Another", device.name(), "binaries: 0");
  }

  static final class Refusal {
    public static void main(String[] arguments) {
      System.out.println(failure(Program.module(Path.of(arguments[0]))));
      System.out.println("binaries: " + Witness.count("calls.clCreateProgramWithBinary"));
    }
  }

  @Test
  void aModuleOfVersion1ForAnotherDeviceFallsBackOnItsSource() {
    runs(Program.module(FIXTURES.resolve("version1.kbm")));
    assertThat(Witness.count("calls.clCreateProgramWithBinary")).isZero();
  }

  @Test
  void aBinaryThatTheDriverRefusesFallsBackToo() throws IOException {
    Path file = folder.resolve("new folder/shapes.kbm");
    Program.file(FIXTURES.resolve("shapes.cl")).writeModule(file, List.of(Device.best()), true);
    Witness.set("fail=1,-42,once,clCreateProgramWithBinary");

    runs(Program.module(file));

    assertThat(Witness.count("fired")).isOne();
  }

  @Test
  void withNoSourceToFallBackOnThatModuleIsRefusedByName() throws IOException {
    Path file = folder.resolve("shapes.kbm");
    Program.file(FIXTURES.resolve("shapes.cl")).writeModule(file, List.of(Device.best()), false);
    Witness.set("fail=1,-42,once,clCreateProgramWithBinary");

    assertThat(failure(Program.module(file)))
        .hasMessageContainingAll("shapes.kbm", "CL_INVALID_BINARY");
    runs(Program.module(file));
  }

  @Test
  void aBadFileIsRefusedByNameBeforeTheDriverSeesIt() throws IOException {
    byte[] bytes = Files.readAllBytes(FIXTURES.resolve("version1.kbm"));
    bytes[bytes.length / 2]++;
    Path damaged = Files.write(folder.resolve("damaged.kbm"), bytes);
    Path huge = folder.resolve("huge.kbm");
    try (RandomAccessFile file = new RandomAccessFile(huge.toFile(), "rw")) {
      file.setLength((256 << 20) + 1);
    }
    Path foreign = FIXTURES.resolve("shapes.spv");

    assertThat(failure(Program.module(damaged))).hasMessageContaining("damaged.kbm is damaged");
    assertThat(failure(Program.module(huge))).hasMessageContaining("huge.kbm is larger than");
    assertThat(failure(Program.module(foreign))).hasMessageContaining("spv is not a Kernelbind");
    assertThat(failure(Program.spirv(damaged))).hasMessageContaining("kbm is not binary SPIR-V");
    assertThat(Witness.text("calls")).doesNotContain("clCreateProgram");
    runs(Program.module(FIXTURES.resolve("version1.kbm")));
  }

  @Test
  void aFailedWriteKeepsTheOldModule() throws IOException {
    Path file = Files.writeString(folder.resolve("old.kbm"), "old");

    assertThatThrownBy(() -> Program.of("oops").writeModule(file, List.of(Device.best()), true))
        .isInstanceOf(BuildException.class);

    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("old.kbm");
  }

  @Test
  void spirvRunsWhereTheDeviceTakesItAndIsRefusedByNameElsewhere() {
    Device device = Device.best();
    Program program = Program.spirv(FIXTURES.resolve("shapes.spv"));
    if (device.extensions().contains("cl_khr_il_program")) {
      runs(program);
    } else {
      assertThat(failure(program)).hasMessageContaining(device.name() + " lacks cl_khr_il_program");
      runs(Program.file(FIXTURES.resolve("shapes.cl")));
    }
  }

  @Test
  void spirvIsNotRefusedOnTheTypesThatItsTranslatorGuessed() {
    Device device = Device.best();
    // A device that takes no SPIR-V runs the source, which shows that the values are the right
    // ones.
    boolean takesIt = device.extensions().contains("cl_khr_il_program");
    Program program =
        takesIt
            ? Program.spirv(FIXTURES.resolve("guesses.spv"))
            : Program.file(FIXTURES.resolve("guesses.cl"));
    try (Kernels kernels = device.load(program)) {
      Range one = Range.of(1);
      float[] floats = new float[6];
      int[] bits = new int[1];
      Point[] points = {new Point(1, 2)};

      kernels.kernel("wide").call(one, (Object) floats);
      kernels.kernel("third").call(one, (Object) floats);
      kernels.kernel("scratch").call(one, Local.bytes(12), floats);
      kernels.kernel("bits").call(one, bits, 1.5f);
      kernels.kernel("first").call(one, (Object) points);

      assertThat(floats).containsExactly(7, 2, 1, 4, 0, 0);
      assertThat(bits).containsExactly(Float.floatToIntBits(3));
      assertThat(points).containsExactly(new Point(5, 2));
    }
  }

  private static void runs(Program program) {
    try (Shapes shapes = Device.best().bind(Shapes.class, program)) {
      float[] out = new float[2];
      shapes.scale(Range.of(2), new float[] {1, 2}, out, 3);
      assertThat(out).containsExactly(3, 6);

      Body body = new Body((byte) 9, new float[] {1, 2, 3}, new int[] {4, 5});
      Body[] bodies = {body, body};
      shapes.move(Range.of(2), bodies, new Point(10, 20), new int[] {100}, Local.elements(1));
      assertThat(bodies[1].tag()).isEqualTo((byte) 9);
      assertThat(bodies[1].at()).containsExactly(11, 22, 3);
      assertThat(bodies[1].counts()).containsExactly(4, 105);
    }
  }
}
