package io.kernelbind.internal.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.Fixtures;
import io.kernelbind.Parameter;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.program.ModuleFile.Build;
import io.kernelbind.internal.program.ModuleFile.Target;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.NotEmpty;
import org.junit.jupiter.api.Test;

class ModuleFileTest {
  private static final byte[] VERSION_1 = Fixtures.bytes("version1.kbm");
  private static final int HEADER = 16;

  @Test
  void version1StillReads() {
    ModuleFile module = ModuleFile.read("m.kbm", VERSION_1);
    Build build = module.builds().get(0);

    assertThat(module.options()).isEqualTo("-cl-mad-enable");
    assertThat(module.source()).startsWith("#line 1 \"shapes.cl\"").contains("kernel void scale");
    assertThat(build.target())
        .isEqualTo(new Target("Fixture platform", "Fixture device", "OpenCL 1.2", "1.0"));
    assertThat(build.alignment()).isEqualTo(128);
    assertThat(build.binary()).containsExactly(1, 2, 3);
    assertThat(build.signatures())
        .map(Signature::toString)
        .containsExactly(
            "kernel void move(global Body *bodies, Point by, constant int *extra,"
                + " local int *scratch)",
            "kernel void scale(global const float *in, global float *out, float factor)");
    assertThat(build.signatures().get(0).parameters().get(0).type().fields())
        .map(field -> field + " at " + field.offset())
        .containsExactly("char tag at 0", "float3 at at 16", "int counts[2] at 32");
  }

  @Property(tries = 100, seed = "1")
  void whatIsWrittenIsRead(@ForAll String text, @ForAll @NotEmpty byte[] binary) {
    List<Signature> signatures = ModuleFile.read("m", VERSION_1).builds().get(0).signatures();
    Build build = new Build(new Target(text, "b", "c", text), 8, signatures, binary, text);
    ModuleFile module = new ModuleFile("-w", text, text, List.of(build, build));

    ModuleFile read = ModuleFile.read("m", module.toBytes());

    assertThat(read.source()).isEqualTo(text);
    assertThat(read.builds()).hasSize(2);
    assertThat(read.builds().get(1).target()).isEqualTo(build.target());
    assertThat(read.builds().get(1).signatures()).isEqualTo(signatures);
    assertThat(read.builds().get(1).binary()).isEqualTo(binary);
  }

  @Property(tries = 500, seed = "1")
  void anyChangedByteIsRefusedByName(
      @ForAll @IntRange(max = 100_000) int at, @ForAll @IntRange(min = 1, max = 255) int flip) {
    byte[] bytes = VERSION_1.clone();
    bytes[at % bytes.length] ^= (byte) flip;
    refused(bytes, "m.kbm");
  }

  @Test
  void anyOtherLengthIsRefusedByName() {
    for (int length = 0; length < VERSION_1.length + 8; length++) {
      if (length != VERSION_1.length) {
        refused(Arrays.copyOf(VERSION_1, length), "m.kbm");
      }
    }
  }

  @Property(tries = 2000, seed = "1")
  void aRightChecksumOverWrongContentIsRefusedOrReadInFull(
      @ForAll @IntRange(max = 100_000) int at, @ForAll byte value) {
    byte[] bytes = VERSION_1.clone();
    bytes[HEADER + at % (bytes.length - HEADER)] = value;
    try {
      ModuleFile module = ModuleFile.read("m.kbm", sealed(bytes));
      assertThat(module.toBytes().length).isGreaterThanOrEqualTo(bytes.length);
    } catch (BuildException e) {
      assertThat(e).hasMessageContaining("m.kbm is damaged");
    }
  }

  @Test
  void aVectorWithLanesThatItsNameDoesNotHaveIsRefused() {
    DataType liar =
        new DataType(
            DataType.Kind.VECTOR,
            "float2",
            DataType.Scalar.FLOAT,
            200_000_000,
            800_000_000,
            8,
            List.of());
    refused(moduleWith(liar), "m.kbm is damaged");
  }

  @Test
  void aLongRowIsReadButMatchesNoRecord() {
    record Pair(float x, float y) {}
    DataType row = Types.row(Types.of(DataType.Scalar.FLOAT, 1), 200_000_000);
    Build build = ModuleFile.read("m.kbm", moduleWith(row)).builds().get(0);
    Parameter parameter = build.signatures().get(0).parameters().get(0);

    assertThat(Fixtures.fault(parameter, Pair[].class)).contains("Use a float[]");
  }

  private static byte[] moduleWith(DataType type) {
    Parameter parameter = new Parameter("x", "T*", Parameter.Space.GLOBAL, false, false, type);
    List<Signature> signatures = List.of(new Signature("k", List.of(parameter)));
    Build build = new Build(new Target("a", "b", "c", "d"), 8, signatures, new byte[1], "");
    return new ModuleFile("", "", "", List.of(build)).toBytes();
  }

  @Test
  void aLaterVersionAsksForAnUpgrade() {
    byte[] bytes = VERSION_1.clone();
    ByteBuffer.wrap(bytes).putInt(8, 3);
    refused(sealed(bytes), "m.kbm has format version 3");
  }

  private static byte[] sealed(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length - 4);
    ByteBuffer.wrap(bytes).putInt(bytes.length - 4, (int) crc.getValue());
    return bytes;
  }

  private static void refused(byte[] bytes, String words) {
    assertThatThrownBy(() -> ModuleFile.read("m.kbm", bytes))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining(words);
  }
}
