package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Runs the examples of docs/aparapi.md. */
class MovingOverTest extends Fixture {
  @Test
  void bothExamplesSquare() {
    assertThat(DropInExample.squares(new float[] {2, 3})).containsExactly(4, 9);
    assertThat(CoreExample.squares(new float[] {2, 3})).containsExactly(4, 9);
  }
}
