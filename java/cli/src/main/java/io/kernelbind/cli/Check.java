package io.kernelbind.cli;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Diagnostic;
import io.kernelbind.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * {@code check}: binds each interface and loads each class as a program would, and translates each
 * lambda. It runs no kernel.
 */
final class Check {
  private final Workspace workspace;
  private final Report report;
  private final Set<Class<?>> interfaces = new LinkedHashSet<>();
  private final Set<Class<?>> kernelClasses = new LinkedHashSet<>();
  private final Lambdas lambdas;
  private boolean warned;

  private Check(Workspace workspace, Report report, UserClasses classes) {
    this.lambdas = new Lambdas(classes);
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
      var check = new Check(workspace, report, classes);
      check.find(roots, classes, name -> !skipped.contains(dotted(name)));
      for (String name : names) {
        check.add(name, classes);
      }
      check.checkAll(files.stream().map(workspace::find).toList());
      if (check.warned && arguments.has(Option.FAIL_ON_WARNING)) {
        report.failOnWarnings();
      }
    }
  }

  /** A class that an interface names is checked through that, or left out with it. */
  private void find(List<Path> roots, UserClasses classes, Predicate<String> wanted)
      throws IOException {
    List<Class<?>> found = new ArrayList<>();
    for (Path root : roots) {
      found.addAll(BoundInterfaces.in(root, classes, wanted, report));
      lambdas.addFrom(root, wanted);
    }
    found.stream().filter(BoundInterfaces::isOne).forEach(interfaces::add);
    kernelClasses.addAll(KernelClasses.unnamedAmong(found));
    interfaces.removeIf(type -> !wanted.test(type.getName()));
    kernelClasses.removeIf(type -> !wanted.test(type.getName()));
  }

  private void add(String name, UserClasses classes) {
    try {
      Class<?> type =
          classes
              .named(name)
              .orElseThrow(
                  () ->
                      new Refusal(
                          Status.USAGE,
                          name
                              + " is no folder, jar or kernel file, and no interface or class on"
                              + " the class path."));
      (KernelClasses.standsAlone(type) ? kernelClasses : interfaces).add(type);
    } catch (LinkageError e) {
      report.error(new Place(name, 0), Failures.cannotLoad(e));
    }
  }

  private void checkAll(List<KernelFile> files) {
    if (interfaces.isEmpty()
        && kernelClasses.isEmpty()
        && lambdas.count() == 0
        && files.isEmpty()) {
      report
          .out()
          .println(
              "Found no interface with a @Source, no @KernelMethod, and no lambda for Parallel.");
      return;
    }
    for (Device device : workspace.devices()) {
      interfaces.forEach(type -> check(type, device));
      for (Class<?> type : kernelClasses) {
        try {
          device.load(workspace.program(type)).dispose();
        } catch (RuntimeException | LinkageError e) {
          workspace.failures().ofType(type, e);
        }
      }
      lambdas.check(device, workspace.failures());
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
              "Checked %s%s%s and %s on %s.%n",
              Report.count(interfaces.size(), "interface"),
              kernelClasses.isEmpty() ? "" : ", " + Report.count(kernelClasses.size(), "class"),
              lambdas.count() == 0 ? "" : ", " + Report.count(lambdas.count(), "lambda"),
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
      Program program = workspace.program(type);
      // A generic interface can only be verified, and built, through one that gives its types.
      if (type.getTypeParameters().length == 0) {
        device.bind(type.asSubclass(Binding.class), program).dispose();
        workspace.failures().ofInterface(type, warnings(program, device));
      }
    } catch (RuntimeException | LinkageError e) {
      workspace.failures().ofType(type, e);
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

  private static String dotted(String name) {
    return name.replace('$', '.');
  }
}
