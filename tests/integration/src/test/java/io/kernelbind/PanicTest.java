package io.kernelbind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/**
 * A panic in the native library is an exception, prints nothing and loses nothing. The library has
 * no hook for this: the test lies in Kernelbind's package, and sends commands that are out of step.
 */
@Witnessed
class PanicTest {
  /** On the newest JDK and a CPU, one of the panics comes while the array is pinned. */
  @Test
  void isAnExceptionAfterWhichAllStillWorks() {
    Jvm jvm = Jvm.of(Panicking.class).on(Jdk.newest()).witness("").flags("-XX:+UseG1GC");

    assertThat(jvm.succeed()).isEmpty();
  }

  static class Panicking {
    static final Program PROGRAM =
        Program.of("kernel void count(global int* data) { data[0] += 1; }");

    public static void main(String[] args) {
      Device device = Device.best();
      assertPanics(() -> Driver.call("usage", null, () -> Native.usage(-1)));
      for (String way : List.of("in-place", "shared", "mapped", "staged", "chunked")) {
        System.setProperty("kernelbind.transfer", way);
        Session session = Session.open(device, PROGRAM, "count");
        int[] data = new int[50_000];
        var slots = new Slots();
        var operand = new Operand(Region.of(data), Access.IN_OUT, 0, 4);
        Slots.Slot slot = slots.add(operand.region, true);
        // The missing operand is looked for last, when the array has gone up.
        Command broken = launch(session).operandArgument(1).add(1).operand(operand, slot, 0);
        Command sound = launch(session).operandArgument(0).add(1).operand(operand, slot, 0);

        assertPanics(() -> Driver.call("call", device, () -> broken.run(slots)));
        assertPanics(() -> Driver.call("begin", device, () -> broken.begin(slots)));
        long batch = sound.queue(0, slots);
        assertPanics(() -> Driver.call("queue", device, () -> broken.queue(batch, slots)));
        Native.abandon(batch);
        assertThat(device.usage().bytes()).isZero();
        assertThat(device.usage().objects(Usage.Kind.PINNED_ARRAY)).isZero();

        sound.run(slots);
        assertThat(Arrays.stream(data).sum()).isOne();
        session.dispose();
      }
      Witness.assertClean();
    }

    /** A launch that waits for its one argument. */
    static Command launch(Session session) {
      return Command.launch(session.settings, false, session.executable.key, 0, 0, Range.of(1))
          .add(1);
    }

    static void assertPanics(ThrowingCallable call) {
      assertThatThrownBy(call)
          .isExactlyInstanceOf(KernelbindException.class)
          .hasMessageContainingAll("panicked", "out of bounds");
    }
  }
}
