package io.kernelbind.internal.program;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.Parameter;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.program.Compiler.Built;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some kernels that release 0.2.0 generated give wrong results. The interface still has their
 * texts, so they are generated again wherever a module leaves that possible.
 */
final class OldExpressions {
  private static final String MARK = "const long kernelbind_tile = get_global_id(0) /";

  /** The generated code began by quoting a method's text. */
  private static final Pattern START =
      Pattern.compile("#line 1 \".*\\.\\S+\\(.*\\)\"\n//kernelbind (?!#)");

  private OldExpressions() {}

  /** Returns null if the module is to be loaded as it is. */
  static @Nullable Built rebuild(
      DeviceContext device, String origin, ModuleFile module, Appendix appendix, boolean timed) {
    String source = module.source();
    Matcher start = START.matcher(source);
    if (!appendix.expressions().isEmpty() && source.contains(MARK) && start.find()) {
      String text =
          Compiler.complete(
              () -> device, source.substring(0, start.start()), module.options(), appendix);
      return Compiler.source(device, origin, text, module.options(), timed);
    }
    return appendix.mends() && source.isEmpty() && !module.builds().isEmpty()
        ? fromTextsAlone(device, origin, module, appendix, timed)
        : null;
  }

  /** For a module that has no other kernels, if its texts need nothing from the lost source. */
  private static @Nullable Built fromTextsAlone(
      DeviceContext device, String origin, ModuleFile module, Appendix appendix, boolean timed) {
    List<Signature> stored = module.builds().get(0).signatures();
    if (!stored.stream().allMatch(kernel -> kernel.name().startsWith(Appendix.PREFIX))
        || stored.stream().anyMatch(kernel -> kernel.toString().contains(Appendix.TILES_BEFORE))
        || appendix.expressions().stream().anyMatch(text -> text.body().contains("#"))) {
      return null;
    }
    try {
      Built built = Compiler.source(device, origin, appendix.after(""), module.options(), timed);
      if (structs(stored).containsAll(structs(built.signatures()))) {
        return built;
      }
      built.executable().close();
      return null;
    } catch (BuildException needsTheSource) {
      return null;
    }
  }

  /** The source may have declared a record's struct, with other types. */
  private static Set<DataType> structs(List<Signature> kernels) {
    return kernels.stream()
        .flatMap(kernel -> kernel.parameters().stream())
        .map(Parameter::type)
        .filter(type -> type.kind() == DataType.Kind.STRUCT)
        .collect(Collectors.toSet());
  }
}
