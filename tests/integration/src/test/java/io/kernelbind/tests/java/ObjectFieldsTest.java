package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Parallel;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witnessed;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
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

  @Source(java = Moves.class)
  interface Mover extends Binding {
    CompletableFuture<Void> move(Range range, Particle[] all, AtomicInteger tickets, int[] ticket);

    double position(Range range, Particle one);
  }

  static final class Moves {
    @KernelMethod
    static void move(Particle[] all, AtomicInteger tickets, int[] ticket) {
      all[Item.globalId(0)].position++;
      ticket[0] = tickets.getAndIncrement();
    }

    @KernelMethod
    static void position(Particle one, double[] result) {
      result[0] = one.position;
    }
  }

  @Test
  void laterCallsWaitForTheObjectsOfABackgroundCall() {
    Particle[] all = {new Particle()};
    var tickets = new AtomicInteger();
    try (Mover mover = Device.best().bind(Mover.class)) {
      var calls = new ArrayList<CompletableFuture<Void>>();
      for (int round = 1; round <= 30; round++) {
        calls.add(mover.move(Range.of(1), all, tickets, new int[1]));
        calls.add(mover.move(Range.of(1), all, tickets, new int[1]));
        assertThat(mover.position(Range.of(1), all[0])).isEqualTo(2 * round);
      }
      calls.forEach(CompletableFuture::join);
    }
    assertThat(tickets).hasValue(60);
  }
}
