package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.DeviceException;
import io.kernelbind.Diagnostic;
import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildLog;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Whether a compiler's warnings are silenced, logged or errors. */
final class Warnings {
  private static final String AS_ERRORS = "-Werror";

  /** A driver that finds a program in its disk cache may have no warnings to give. */
  private static final String UNCACHED = "-DKERNELBIND_RUN=" + System.currentTimeMillis();

  private Warnings() {}

  static boolean areLogged() {
    return Settings.flag("warnings", false);
  }

  /**
   * Whether the options' {@code -Werror} must be tried in a new process. NVIDIA's compiler applies
   * one build's {@code -w} or {@code -Werror} to every later build of the process.
   */
  static boolean needTrial(DeviceContext device, String options) {
    return options.contains(AS_ERRORS) && device.has(Quirk.KEEPS_WARNING_OPTIONS);
  }

  /** A device that admits one process at a time allows no trial, and still runs the program. */
  static void trial(
      DeviceContext device, String origin, Function<DeviceContext, Executable> build) {
    try {
      TrialBuild.inHelper(device, build);
    } catch (DeviceException e) {
      warn(AS_ERRORS + " is not applied to " + origin + ": " + e.getMessage());
    }
  }

  /** The options to give the device itself for a user's program. */
  static String asAsked(DeviceContext device, String options) {
    return options.contains(AS_ERRORS) && !needTrial(device, options)
        ? options
        : neverErrors(options);
  }

  /** Unless they are logged, warnings are off, because drivers count them on standard error. */
  static String neverErrors(String options) {
    return (options.replaceAll(AS_ERRORS + "\\S*", "") + " " + (areLogged() ? UNCACHED : "-w"))
        .strip();
  }

  static void log(String origin, Code code, String log) {
    String text = code.form() == Form.SOURCE ? new String(code.bytes(), UTF_8) : "";
    List<Diagnostic> warnings = BuildLog.parse(log, text);
    if (!warnings.isEmpty()) {
      warn(BuildLog.failure("The compiler warns of " + origin + ":", warnings, "").getMessage());
    }
  }

  private static void warn(@Nullable String message) {
    System.getLogger("io.kernelbind").log(System.Logger.Level.WARNING, message);
  }
}
