package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.DeviceException;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A build in a helper process of its own, which can do no harm to this one. */
final class TrialBuild {
  private static final Pattern EMPTY_ARRAY =
      Pattern.compile(
          "\\[\\s*+]\\s*+[;\\[]|\\w(?<!\\breturn)[\\s*]++\\w++\\s*+\\[\\s*+0\\s*+]\\s*+;");

  private TrialBuild() {}

  /** Returns what the compiler said. */
  static String inHelper(DeviceContext device, Function<DeviceContext, Executable> build) {
    DeviceContext helper = device.isolated(0);
    try {
      return logOf(build.apply(helper));
    } finally {
      helper.trim();
    }
  }

  /** Closes the program, and returns what its compiler said. */
  static String logOf(Executable built) {
    try (built) {
      return Objects.requireNonNullElse(built.buildLog(), "");
    }
  }

  /**
   * Mesa's compiler ends the process if a kernel uses an array with no elements, such as a flexible
   * array member. So source that may declare one is tried first.
   *
   * @throws BuildException if the code does not build, or the compiler does not survive it
   */
  static void ifRisky(DeviceContext device, Code code) {
    if (device.isIsolated()
        || !device.has(Quirk.DIES_OF_EMPTY_ARRAYS)
        || code.form() != Form.SOURCE
        || !EMPTY_ARRAY.matcher(new String(code.bytes(), UTF_8)).find()) {
      return;
    }
    try {
      inHelper(device, helper -> Executable.build(helper, code, false));
    } catch (DeviceException e) {
      if (!e.isDeviceLost()) {
        throw e;
      }
      String log =
          "The compiler ended its process in a trial build. Mesa's cannot take an array of no"
              + " elements, such as a flexible array member; give it a length of 1.\n"
              + e.getMessage();
      throw new BuildException(log, log);
    }
  }
}
