package io.kernelbind.internal.program;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PointerAlignmentTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "*(global float4 *)p",
        "#define V(t) t##4",
        "#define V int8",
        "flo\\\nat4 v;",
        "__asm__ volatile(\"membar.gl; ld.global.v4.f32 {%0, %1, %2, %3}, [%4];\" : a)"
      })
  void aSourceThatCanNameAVectorNeedsAlignedPointers(String source) {
    assertThat(PointerAlignment.of(source, "")).isEqualTo(PointerAlignment.ANY);
  }

  @Test
  void aFenceDoesNot() {
    assertThat(PointerAlignment.of("#define F __asm__ volatile(\"membar.gl;\" ::: \"memory\")", ""))
        .isEqualTo(PointerAlignment.SCALAR);
  }

  @Test
  void aScalarSourceDoesNot() {
    assertThat(PointerAlignment.of("// float4\ndouble point4 = \"int2\";", ""))
        .isEqualTo(PointerAlignment.SCALAR);
  }
}
