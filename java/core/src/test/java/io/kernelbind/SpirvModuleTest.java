package io.kernelbind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
