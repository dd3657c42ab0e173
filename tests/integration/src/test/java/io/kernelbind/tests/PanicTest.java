package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Usage;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Claimant;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.jni.Protocol.Way;
import io.kernelbind.internal.jni.Task;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A panic in the native library is an exception, prints nothing and loses nothing. The library has
 * no hook for this, so the test sends it commands that make no sense.
 */
@Witnessed
@InProcess("it speaks the protocol itself")
class PanicTest {
  /** On the newest JDK and a CPU, one of the panics comes while the array is pinned. */
  @Test
  void isAnExceptionAfterWhichAllStillWorks() {
    Jvm jvm = Jvm.of(Panicking.class).on(Jdk.newest()).witness("").flags("-XX:+UseG1GC");
    assertThat(jvm.succeed()).isEmpty();
  }

  static class Panicking {
    static final String SOURCE = "kernel void count(global int* data) { data[0] += 1; }";
    static final int LENGTH = 50_000;

    static final Claimant CLAIMANT = new Claimant(Long.MAX_VALUE, 0, 1, 0);

    public static void main(String[] args) {
      Device device = Device.best();
      assertPanics(new Task(9999), new Call.Measure(), "out of bounds");
      var code = new Protocol.Code(Protocol.Form.SOURCE, SOURCE.getBytes(UTF_8), "", 4);
      for (Way way : Way.values()) {
        var task = new Task(device.index());
        task.run("test", new Call.Bind(code, false, CLAIMANT));
        long binding = task.key();
        int[] data = new int[LENGTH];
        task.arrays = new Object[] {data};

        assertPanics(task, launch(binding, way, Mode.DIRECT, 1), "out of bounds");
        assertPanics(task, launch(binding, way, Mode.BACKGROUND, 1), "out of bounds");
        task.run("test", launch(binding, way, Mode.BATCH, 0));
        assertPanics(task, launch(binding, way, Mode.BATCH, 1), "out of bounds");
        task.run("test", new Call.Abandon());
        assertThat(device.usage().bytes()).isZero();
        assertThat(device.usage().objects(Usage.Kind.PINNED_ARRAY)).isZero();

        task.run("test", launch(binding, way, Mode.DIRECT, 0));
        assertThat(Arrays.stream(data).sum()).isOne();
        Native.unbind(device.index(), binding);
      }
      Witness.assertClean();
    }

    /** A launch with one operand, whose one argument names the operand at this index. */
    static Call launch(long binding, Way way, Mode mode, int operand) {
      var place = new Protocol.Place.Managed(0, Protocol.Element.INT, 0, true, 0, false);
      var memory = new Protocol.Memory.Caller(0, place);
      var range = new Protocol.Range(1, new long[] {1, 1, 1}, null, new long[3], false);
      List<Protocol.Argument> arguments = List.of(new Protocol.Argument.Memory(operand));
      return new Call.Submit(
          new Protocol.Command(
              mode,
              new Protocol.Options(way, false, false),
              CLAIMANT,
              0,
              new long[0],
              List.of(
                  new Protocol.Operand(
                      memory, 4L * LENGTH, Protocol.Access.IN_OUT, 0, 4, false, null, null)),
              new Protocol.Action.Run(
                  new Protocol.Launch(binding, 0, range, arguments, null, null))));
    }

    static void assertPanics(Task task, Call call, String cause) {
      assertThatThrownBy(() -> task.run("test", call))
          .isExactlyInstanceOf(KernelbindException.class)
          .hasMessageContainingAll("panicked", cause);
    }
  }
}
