package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.DeviceException;
import io.kernelbind.Diagnostic;
import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildLog;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.SourceLocation;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Whether a compiler's warnings are silenced, reported or errors. */
public final class Warnings {
  private static final String AS_ERRORS = "-Werror";
  private static final String OURS = Appendix.GENERATED + "|.*/include/kernelbind/\\w+\\.h";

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
        : BuildOptions.quiet(options);
  }

  /** Builds a source once more, for the warnings about the user's own text and their notes. */
  public static List<Diagnostic> of(DeviceContext device, Recipe recipe) {
    if (recipe.root() instanceof SourceLocation.Java) {
      Compiler.compile(device, recipe, false).executable().close();
      return List.of();
    }
    if (recipe.form() != Form.SOURCE) {
      return List.of();
    }
    String joined = Compiler.join(() -> device, recipe, Compiler.readerOf(recipe));
    String text = KernelShape.define(device, KernelShape.of(device).group(device), joined);
    String log = logOf(device, recipe, text);
    // PoCL preprocesses twice, and so repeats some.
    var own = new LinkedHashSet<Diagnostic>();
    boolean keeps = false;
    for (Diagnostic it : BuildLog.parse(log, text)) {
      boolean isOwn = !it.sourceLine().isEmpty() && !it.file().matches(OURS);
      keeps = it.severity() == Diagnostic.Severity.NOTE ? keeps : isOwn;
      if (keeps && isOwn) {
        own.add(Appendix.reworded(it));
      }
    }
    return List.copyOf(own);
  }

  private static String logOf(DeviceContext device, Recipe recipe, String text) {
    String options =
        recipe.options().driverLine().replaceAll(AS_ERRORS + "\\S*", "")
            + (device.has(Quirk.LOGS_ONLY_FAILURES) ? " " + AS_ERRORS : "")
            // A driver that finds a program in its cache has no warnings to give.
            + (" -DKERNELBIND_BUILD=" + UUID.randomUUID());
    var code = new Code(Form.SOURCE, text.getBytes(UTF_8), options, PointerAlignment.ANY);
    Function<DeviceContext, Executable> build =
        builder -> Compiler.build(builder, recipe.root().name(), code, text, false);
    try {
      return device.has(Quirk.KEEPS_WARNING_OPTIONS)
          ? TrialBuild.inHelper(device, build)
          : TrialBuild.logOf(build.apply(device));
    } catch (BuildException e) {
      String log = e.log().replaceAll("error: (.*) \\[-Werror.*", "warning: $1");
      if (log.equals(e.log())
          || BuildLog.parse(log, text).stream()
              .anyMatch(it -> it.severity() == Diagnostic.Severity.ERROR)) {
        throw e;
      }
      return log;
    }
  }

  static void log(DeviceContext device, Recipe recipe) {
    String origin = recipe.root().name();
    try {
      List<Diagnostic> warnings = of(device, recipe);
      if (!warnings.isEmpty()) {
        warn(BuildLog.failure("The compiler warns of " + origin + ":", warnings, "").getMessage());
      }
    } catch (KernelbindException e) {
      warn("The compiler's warnings of " + origin + " cannot be had: " + e.getMessage());
    }
  }

  private static void warn(@Nullable String message) {
    System.getLogger("io.kernelbind").log(System.Logger.Level.WARNING, message);
  }
}
