package io.kernelbind.cli;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Diagnostic;
import io.kernelbind.Program;
import io.kernelbind.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code check}: binds each interface as a program would, and runs no kernel. */
final class Check {
  private final Workspace workspace;
  private final Report report;
  private boolean warned;

  private Check(Workspace workspace, Report report) {
    this.workspace = workspace;
    this.report = report;
  }

  static void run(Arguments arguments, Report report) throws IOException {
    List<String> files = new ArrayList<>();
    List<Path> roots = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (String operand : arguments.operands()) {
      Path path = Arguments.path(operand);
      if (Files.isDirectory(path) || (operand.endsWith(".jar") && Files.exists(path))) {
        roots.add(path);
      } else if (KernelFile.isOne(operand)) {
        files.add(operand);
      } else {
        names.add(operand);
      }
    }
    List<Path> classPath = Stream.concat(roots.stream(), arguments.classPath().stream()).toList();
    List<String> skipped = arguments.all(Option.SKIP).stream().map(Check::dotted).toList();
    try (UserClasses classes = new UserClasses(classPath);
        Workspace workspace = new Workspace(arguments, report)) {
      Set<Class<?>> types = new LinkedHashSet<>();
      for (Path root : roots) {
        types.addAll(
            BoundInterfaces.in(root, classes, name -> !skipped.contains(dotted(name)), report));
      }
      for (String name : names) {
        load(name, classes, report).ifPresent(types::add);
      }
      var check = new Check(workspace, report);
      check.checkAll(types, files.stream().map(workspace::find).toList());
      if (check.warned && arguments.has(Option.FAIL_ON_WARNING)) {
        report.failOnWarnings();
      }
    }
  }

  private void checkAll(Set<Class<?>> types, List<KernelFile> files) {
    if (types.isEmpty() && files.isEmpty()) {
      report.out().println("Found no interface with a @Source.");
      return;
    }
    for (Device device : workspace.devices()) {
      types.forEach(type -> check(type, device));
      for (KernelFile file : files) {
        try {
          Program program = workspace.program(file);
          device.load(program).dispose();
          workspace.failures().ofFile(file, warnings(program, device));
        } catch (RuntimeException e) {
          workspace.failures().ofFile(file, e);
        }
      }
      report
          .out()
          .printf(
              "Checked %s and %s on %s.%n",
              Report.count(types.size(), "interface"),
              Report.count(files.size(), "other file"),
              device.name());
    }
  }

  private void check(Class<?> type, Device device) {
    try {
      if (!Binding.class.isAssignableFrom(type)) {
        throw new IllegalArgumentException(
            type.getName() + " has a @Source, so it must extend " + Binding.class.getName() + ".");
      }
      BoundInterfaces.sourceOwners(type)
          .flatMap(owner -> Stream.of(owner.getAnnotationsByType(Source.class)))
          .forEach(source -> workspace.noteHeaderFolders(List.of(source.options())));
      Program program = workspace.withOptions(Program.of(type));
      // A generic interface can only be verified, and built, through one that gives its types.
      if (type.getTypeParameters().length == 0) {
        device.bind(type.asSubclass(Binding.class), program).dispose();
        workspace.failures().ofInterface(type, warnings(program, device));
      }
    } catch (RuntimeException | LinkageError e) {
      workspace.failures().ofInterface(type, e);
    }
  }

  private List<Diagnostic> warnings(Program program, Device device) {
    try {
      List<Diagnostic> warnings = program.warnings(device);
      warned |= !warnings.isEmpty();
      return warnings;
    } catch (DeviceException e) {
      // They may need a helper, and a device may admit one process at a time.
      String message = "the compiler's warnings cannot be had: " + e.getMessage();
      report.problem(new Place(device.name(), 0), "warning", message);
      warned = true;
      return List.of();
    }
  }

  /** Takes the name of a nested interface with a dot or with a dollar sign. */
  private static Optional<Class<?>> load(String name, ClassLoader loader, Report report) {
    StringBuilder binary = new StringBuilder(name);
    while (true) {
      try {
        return Optional.of(Class.forName(binary.toString(), false, loader));
      } catch (LinkageError e) {
        report.error(new Place(name, 0), Failures.cannotLoad(e));
        return Optional.empty();
      } catch (ClassNotFoundException e) {
        int dot = binary.lastIndexOf(".");
        if (dot < 0) {
          throw new Refusal(
              Status.USAGE,
              name + " is no folder, jar or kernel file, and no interface on the class path.");
        }
        binary.setCharAt(dot, '$');
      }
    }
  }

  private static String dotted(String name) {
    return name.replace('$', '.');
  }
}
