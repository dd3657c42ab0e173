package io.kernelbind;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Parameter.Doubt;
import io.kernelbind.internal.Types;
import org.junit.jupiter.api.Test;

class ParameterTest {
  /** Plans are kept by their signatures, and one device may mistake what another takes. */
  @Test
  void aParameterInDoubtDiffersFromOneThatIsNot() {
    assertThat(parameter(Doubt.NONE))
        .isEqualTo(parameter(Doubt.NONE))
        .isNotEqualTo(parameter(Doubt.MISTAKEN))
        .isNotEqualTo(parameter(Doubt.GUESSED));
  }

  private static Parameter parameter(Doubt doubt) {
    DataType type = Types.of(DataType.Scalar.INT, 1);
    return new Parameter("x", "int*", Parameter.Space.GLOBAL, false, false, type, doubt);
  }
}
