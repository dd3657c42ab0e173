package io.kernelbind.internal.program;

import static java.util.stream.Collectors.joining;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.Diagnostic.Severity;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildLog;
import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.LineMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Generated code, which follows a program's own text.
 *
 * @param functions those that were added to the program
 * @param structs those that an interface's expressions use, in order
 * @param expressions the functions of those expressions, with their kernels
 * @param mends whether the kernels that release 0.2.0 wrote for them would give a wrong result
 */
public record Appendix(
    List<Function> functions, List<Struct> structs, List<Function> expressions, boolean mends) {
  public static final Appendix NONE = new Appendix(List.of(), List.of(), List.of(), false);

  /** Begins every name that is generated. */
  public static final String PREFIX = "kernelbind_";

  /** The last parameter of a kernel that runs over tiles. Those of release 0.2.0 lack it. */
  public static final String TILES_BEFORE = PREFIX + "tiles_before";

  /** The file of all generated code that is not the user's text. */
  public static final String GENERATED = "<generated>";

  /** Begins the file that messages give for a field of a record's struct. */
  public static final String COMPONENT = "component ";

  /** The code for a user's text. {@code file} is what messages call that. */
  public record Function(String file, String body, String code, Rule rule) {
    public Function followedBy(String more) {
      return new Function(file, body, code + more + "\n", rule);
    }

    BuildException refusal(String fault) {
      var place = new LineMap.Place(file, 1, "");
      return BuildLog.failure("Cannot build " + file + ":", List.of(place.error(fault)), "");
    }
  }

  /** Judges a function's body. It is part of a cache's key, so it must be a constant. */
  public interface Rule {
    /** What is wrong, if anything. {@code expand} expands the source's macros in one line. */
    @Nullable String faultIn(String body, UnaryOperator<String> expand);
  }

  /** Refuses a text that breaks its rule. The driver is asked only about one that has a macro. */
  void check(Supplier<DeviceContext> device, String options, String source) {
    Set<String> macros = all().isEmpty() ? Set.of() : Probes.macros(source);
    UnaryOperator<String> expand =
        line ->
            Lexer.words(line).stream().anyMatch(macros::contains)
                ? new Preprocessor(device.get(), options).expandAfter(source, line)
                : line;
    for (Function function : all()) {
      String fault;
      try {
        fault = function.rule.faultIn(function.body, expand);
      } catch (BuildException e) {
        return; // A macro is misused, which the build itself reports at its place in the text.
      }
      if (fault != null) {
        throw function.refusal(fault);
      }
    }
  }

  /** {@code otherwise} is needed in place of the definition if the source has one of its own. */
  public record Struct(String name, String definition, String otherwise) {}

  /** It replaces a function with the same declaration. */
  public Appendix with(Function function) {
    var all = new ArrayList<>(functions);
    int same = all.stream().map(Function::file).toList().indexOf(function.file);
    if (same < 0) {
      all.add(function);
    } else {
      all.set(same, function);
    }
    return new Appendix(List.copyOf(all), structs, expressions, mends);
  }

  public Appendix withExpressionsOf(Appendix other) {
    return new Appendix(functions, other.structs, other.expressions, other.mends);
  }

  List<Function> all() {
    return Stream.concat(functions.stream(), expressions.stream()).toList();
  }

  /** A struct that the source names is left to the source to define. */
  String after(String source) {
    var text = new StringBuilder(source);
    List<String> words = structs.isEmpty() ? List.of() : Lexer.words(source);
    for (Struct struct : structs) {
      String name = struct.name;
      if (Collections.indexOfSubList(words, List.of(name, ";")) >= 0) {
        text.append(struct.otherwise);
      } else if (Collections.indexOfSubList(words, List.of("struct", name, "{")) >= 0) {
        text.append("typedef struct " + name + " " + name + ";\n").append(struct.otherwise);
      } else {
        text.append(struct.definition);
      }
    }
    String code = all().stream().map(Function::code).collect(joining());
    text.append(LineMap.quoted(GENERATED, "(code that Kernelbind wrote)"));
    return code.isEmpty() ? source : text + Extremes.neededBy(code, source) + code;
  }

  /**
   * Keeps a failed build's messages to the user's texts. An error there has sequels in the
   * generated code, and notes on each of a built-in function's many forms.
   */
  static List<Diagnostic> inUsersTerms(List<Diagnostic> diagnostics, String text) {
    List<Diagnostic> own =
        diagnostics.stream()
            .filter(it -> !it.file().equals(GENERATED))
            .filter(it -> it.severity() != Severity.NOTE || !it.sourceLine().isEmpty())
            .map(Appendix::reworded)
            .toList();
    boolean explains = own.stream().anyMatch(it -> it.severity() == Severity.ERROR);
    return explains && text.contains(GENERATED) ? own : diagnostics;
  }

  static Diagnostic reworded(Diagnostic it) {
    String message =
        it.message()
            .replaceAll("function '" + PREFIX + "\\w+_(value|by)'", "text")
            .replaceAll("\\b(_cl_|" + PREFIX + "|__private )", "");
    if (message.matches("(call to|no matching function for call to) 'abs'.*")) {
      message += "; abs takes integers, so use fabs for a float or a double";
    } else if (message.matches("call to '\\w+' is ambiguous")) {
      message += "; cast its arguments to the one type that you mean";
    } else if (it.file().startsWith(COMPONENT) && it.severity() == Severity.ERROR) {
      message += "; a macro has this component's name, so rename it";
    }
    return new Diagnostic(
        it.file(), it.line(), it.column(), it.severity(), message, it.sourceLine());
  }
}
