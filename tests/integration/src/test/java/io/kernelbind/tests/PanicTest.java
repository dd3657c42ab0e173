package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Usage;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Way;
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

    public static void main(String[] args) {
      Device device = Device.best();
      assertPanics(() -> Native.usage(9999), "out of bounds");
      assertPanics(() -> Native.run(device.index(), new byte[8], new Object[0]), "ends early");
      var code = new Protocol.Code(Protocol.Form.SOURCE, SOURCE.getBytes(UTF_8), "", 4);
      for (Way way : Way.values()) {
        long binding = Native.bind(device.index(), code.encode(), false);
        int[] data = new int[LENGTH];
        Object[] arrays = {data};
        // The missing operand is looked for last, when the array has gone up.
        byte[] broken = launch(binding, way, 1);
        byte[] sound = launch(binding, way, 0);

        assertPanics(() -> Native.run(device.index(), broken, arrays), "out of bounds");
        assertPanics(() -> Native.begin(device.index(), broken, arrays), "out of bounds");
        long batch = Native.queue(device.index(), 0, sound, arrays);
        assertPanics(() -> Native.queue(device.index(), batch, broken, arrays), "out of bounds");
        Native.abandon(device.index(), batch);
        assertThat(device.usage().bytes()).isZero();
        assertThat(device.usage().objects(Usage.Kind.PINNED_ARRAY)).isZero();

        Native.run(device.index(), sound, arrays);
        assertThat(Arrays.stream(data).sum()).isOne();
        Native.unbind(device.index(), binding);
      }
      Witness.assertClean();
    }

    /** A launch with one operand, whose one argument names the operand at this index. */
    static byte[] launch(long binding, Way way, int operand) {
      var place = new Protocol.Place.Managed(0, Protocol.Element.INT, 0, true, 0, false);
      var memory = new Protocol.MemoryRef.Host(0, new Protocol.RegionRef(place, 4L * LENGTH));
      var launch =
          new Protocol.Action.Launch(
              binding,
              0,
              0,
              new Protocol.Range(1, new long[] {1, 1, 1}, null, new long[3], false),
              List.of(new Protocol.Argument.Memory(operand)),
              List.of(new Protocol.OperandRef(memory, Protocol.Access.IN_OUT, 0, 4, false)),
              null,
              null);
      return new CommandOptions(way, false).encode(launch, false);
    }

    static void assertPanics(Runnable call, String cause) {
      assertThatThrownBy(() -> Bridge.run("test", call))
          .isExactlyInstanceOf(KernelbindException.class)
          .hasMessageContainingAll("panicked", cause);
    }
  }
}
