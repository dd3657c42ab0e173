package io.kernelbind.cli;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.KernelbindException;
import io.kernelbind.MismatchException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reports the library's exceptions and warnings at the lines of the user's files that they are
 * about.
 */
final class Failures {
  private final Sources sources;
  private final Report report;

  Failures(Sources sources, Report report) {
    this.sources = sources;
    this.report = report;
  }

  static String cannotLoad(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof ExceptionInInitializerError && cause != null
        ? "its initializer threw " + cause
        : "cannot load it: " + failure;
  }

  void ofFile(KernelFile file, RuntimeException failure) {
    report(failure, file.place(), diagnostic -> inKernelFile(diagnostic, file.place()));
  }

  void ofFile(KernelFile file, List<Diagnostic> warnings) {
    report(warnings, diagnostic -> inKernelFile(diagnostic, file.place()));
  }

  void ofInterface(Class<?> type, List<Diagnostic> warnings) {
    report(warnings, diagnostic -> inInterface(type, diagnostic));
  }

  void ofType(Class<?> type, Throwable failure) {
    if (failure instanceof MismatchException mismatch) {
      mismatch.mismatches().entrySet().stream()
          .map(e -> Map.entry(sources.find(e.getKey().getDeclaringClass()).of(e.getKey()), e))
          .sorted(Map.Entry.comparingByKey(Comparator.comparingInt(Place::line)))
          .forEach(e -> report.error(e.getKey(), e.getValue().getValue()));
      return;
    }
    report(failure, placeOf(type), it -> inInterface(type, it));
  }

  Place placeOf(Class<?> type) {
    return sources.find(ownerOf(type)).place();
  }

  private static Class<?> ownerOf(Class<?> type) {
    return BoundInterfaces.sourceOwners(type).findFirst().orElse(type);
  }

  private Place inInterface(Class<?> type, Diagnostic diagnostic) {
    Class<?> owner = ownerOf(type);
    Declaration declaration = sources.find(owner);
    return diagnostic.file().equals(owner.getName())
        ? declaration.ofInlineText(diagnostic)
        : inExpression(type, diagnostic)
            .orElseGet(() -> inKernelFile(diagnostic, declaration.place()));
  }

  /** The file of an expression is its method, with the simple names of the parameters' types. */
  private Optional<Place> inExpression(Class<?> type, Diagnostic diagnostic) {
    return Stream.of(type.getMethods())
        .filter(
            method -> {
              String types =
                  Stream.of(method.getParameterTypes())
                      .map(Class::getSimpleName)
                      .collect(Collectors.joining(", ", "(", ")"));
              String name = method.getName().replaceAll("-.*", "");
              return diagnostic
                  .file()
                  .startsWith(method.getDeclaringClass().getName() + "." + name + types);
            })
        .findFirst()
        .map(method -> sources.find(method.getDeclaringClass()).of(method));
  }

  private Place inKernelFile(Diagnostic diagnostic, Place origin) {
    return diagnostic.file().startsWith("<") || diagnostic.file().isEmpty()
        ? origin
        : new Place(sources.fileOf(diagnostic.file()), diagnostic.line());
  }

  private void report(Throwable failure, Place origin, Function<Diagnostic, Place> placeOf) {
    if (failure instanceof BuildException build
        && build.diagnostics().stream().anyMatch(Failures::isError)) {
      report(build.diagnostics(), placeOf);
    } else if (failure instanceof KernelbindException
        || failure instanceof IllegalArgumentException
        || failure instanceof IllegalStateException) {
      report.error(origin, String.valueOf(failure.getMessage()));
    } else {
      report.error(origin, cannotLoad(failure));
    }
  }

  private void report(List<Diagnostic> diagnostics, Function<Diagnostic, Place> placeOf) {
    for (int next = 0; next < diagnostics.size(); ) {
      Diagnostic diagnostic = diagnostics.get(next++);
      // Notes go with what they are about, since the report says nothing twice.
      var text = new StringBuilder(diagnostic.message() + excerpt(diagnostic));
      while (next < diagnostics.size()
          && diagnostics.get(next).severity() == Diagnostic.Severity.NOTE) {
        Diagnostic note = diagnostics.get(next++);
        text.append(
            "\n%s: note: %s%s".formatted(placeOf.apply(note), note.message(), excerpt(note)));
      }
      String message = text.toString();
      if (isError(diagnostic)) {
        report.error(placeOf.apply(diagnostic), message);
      } else {
        String severity = diagnostic.severity().name().toLowerCase(Locale.ROOT);
        report.problem(placeOf.apply(diagnostic), severity, message);
      }
    }
  }

  private static boolean isError(Diagnostic diagnostic) {
    return diagnostic.severity() == Diagnostic.Severity.ERROR;
  }

  /** The line, with a caret under the column. */
  private static String excerpt(Diagnostic diagnostic) {
    String line = diagnostic.sourceLine();
    if (line.isBlank()) {
      return "";
    }
    int before = Math.max(0, Math.min(diagnostic.column() - 1, line.length()));
    return "\n" + line + "\n" + line.substring(0, before).replaceAll("[^\t]", " ") + "^";
  }
}
