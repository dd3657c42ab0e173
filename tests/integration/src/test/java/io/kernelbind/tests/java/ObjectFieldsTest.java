package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.BuildException;
import io.kernelbind.Parallel;
import io.kernelbind.testing.Witnessed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A kernel assigns the primitive fields of the objects in an array. */
@Witnessed
class ObjectFieldsTest {
  private final Parallel parallel = Parallel.best();

  static final class Particle {
    double position;
    byte hits;
    Particle next;
  }

  @AfterEach
  void close() {
    parallel.close();
  }

  @Test
  void theFieldsComeBack() {
    Particle[] all = {new Particle(), null, new Particle()};
    parallel.forEach(
        3,
        i -> {
          if (all[i] != null) {
            all[i].position += i + 0.5;
            all[i].hits--;
          }
        });
    assertThat(all[0].position).isEqualTo(0.5);
    assertThat(all[2].position).isEqualTo(2.5);
    assertThat(all[2].hits).isEqualTo((byte) -1);
  }

  @Test
  void anObjectThatIsCapturedTooIsOneObject() {
    Particle first = new Particle();
    Particle[] all = {first};
    double[] seen = new double[2];
    parallel.forEach(
        1,
        i -> {
          seen[0] = first.position;
          all[i].position = 7;
          seen[1] = first.position;
        });
    assertThat(seen).containsExactly(0, 7);
  }

  @Test
  void aReferenceCannotBeAssigned() {
    Particle[] all = {new Particle()};
    assertThatThrownBy(() -> parallel.forEach(1, i -> all[i].next = all[0]))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("writes the field ObjectFieldsTest.Particle.next");
  }
}
