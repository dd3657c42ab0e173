package io.kernelbind.internal.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.Fixtures;
import io.kernelbind.Local;
import io.kernelbind.Parameter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SpirvModuleTest {
  private static final byte[] SHAPES = Fixtures.bytes("shapes.spv");

  @Test
  void signaturesComeFromTheCode() {
    List<Signature> signatures = SpirvModule.read("s.spv", SHAPES).signatures();

    assertThat(signatures)
        .map(Signature::toString)
        .containsExactly(
            "kernel void scale(global const float *in, global float *out, float factor)",
            "kernel void move(global Body *bodies, Point by, constant int *extra,"
                + " local int *scratch)");
    DataType body = signatures.get(1).parameters().get(0).type();
    assertThat(body.size()).isEqualTo(48);
    assertThat(body.fields()).map(DataType.Field::offset).startsWith(0L, 16L, 32L);
  }

  @Test
  void aGuessedTypeRefusesNoMemory() {
    record Point(float x, float y) {}
    assertThat(Fixtures.fault(guess("third"), float[].class)).isNull();
    assertThat(Fixtures.fault(guess("bits"), int[].class)).isNull();
    assertThat(Fixtures.fault(guess("first"), Point[].class)).isNull();
    assertThat(Fixtures.fault(guess("third"), float.class)).contains("use ");
  }

  @Test
  void localMemoryIsNotMeasuredInGuessedChars() {
    assertThatThrownBy(() -> Fixtures.API.bytes(Local.elements(3), guess("scratch").type()))
        .hasMessageContaining("Local.bytes");
  }

  @Test
  void aTypeBeyondDescriptionCostsOnlyItsOwnKernel() {
    // The only 8-bit integer is a field of Body. It becomes one of 128 bits.
    ByteBuffer code = ByteBuffer.wrap(SHAPES.clone()).order(ByteOrder.LITTLE_ENDIAN);
    int integerType = 4 << 16 | 21;
    int at = 0;
    while (code.getInt(at) != integerType || code.getInt(at + 8) != 8) {
      at += Integer.BYTES;
    }
    code.putInt(at + 8, 128);

    List<Signature> signatures = SpirvModule.read("s.spv", code.array()).signatures();

    assertThat(signatures.get(0).parameters().get(0).type().name()).isEqualTo("float");
    assertThat(Fixtures.fault(signatures.get(1).parameters().get(0), byte[].class))
        .contains("Arg.unchecked");
  }

  private static Parameter guess(String kernel) {
    return SpirvModule.read("g.spv", Fixtures.bytes("guesses.spv")).signatures().stream()
        .filter(signature -> signature.name().equals(kernel))
        .findFirst()
        .orElseThrow()
        .parameters()
        .get(0);
  }

  @Test
  void eitherByteOrderGivesTheSameCode() {
    ByteBuffer swapped = ByteBuffer.allocate(SHAPES.length);
    swapped.asIntBuffer().put(ByteBuffer.wrap(SHAPES).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer());
    assertThat(SpirvModule.read("s.spv", swapped.array()).code())
        .isEqualTo(SpirvModule.read("s.spv", SHAPES).code());
  }

  @Test
  void everyTruncationIsRefusedByName() {
    for (int length = 0; length < SHAPES.length; length++) {
      byte[] cut = Arrays.copyOf(SHAPES, length);
      assertThatThrownBy(() -> SpirvModule.read("s.spv", cut))
          .isInstanceOf(BuildException.class)
          .hasMessageContaining("s.spv");
    }
  }

  @Property(tries = 2000, seed = "1")
  void damageIsReadOrRefusedButNeverThrowsAnythingElse(
      @ForAll @IntRange(max = 100_000) int at, @ForAll byte value) {
    byte[] bytes = SHAPES.clone();
    bytes[at % bytes.length] = value;
    try {
      assertThat(SpirvModule.read("s.spv", bytes).signatures()).isNotEmpty();
    } catch (BuildException e) {
      assertThat(e).hasMessageContaining("s.spv");
    }
  }
}
