package io.kernelbind.cli;

import io.kernelbind.Device;
import io.kernelbind.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** {@code precompile}: writes a module for each file, class or interface. */
final class Precompile {
  /**
   * What one module is made from.
   *
   * @param path the module's, from the output folder and without its ending
   */
  private record Input(
      String path, Place place, Supplier<Program> program, Consumer<RuntimeException> onFailure) {}

  private Precompile() {}

  static void run(Arguments arguments, Report report) throws IOException {
    Path output = Arguments.path(arguments.single(Option.OUTPUT).orElse("."));
    try (Workspace workspace = new Workspace(arguments, report)) {
      List<Input> inputs =
          arguments.operands().stream().map(name -> find(name, workspace)).toList();
      List<Device> devices = workspace.devices();
      for (Input input : inputs) {
        Path module = output.resolve(input.path() + ".kbm");
        if (!report.claim(module, input.place())) {
          continue;
        }

        try {
          input.program().get().writeModule(module, devices, !arguments.has(Option.NO_SOURCE));
          report.out().println("Wrote " + module);
        } catch (RuntimeException e) {
          input.onFailure().accept(e);
        }
      }
    }
  }

  private static Input find(String name, Workspace workspace) {
    try {
      return workspace
          .findType(name)
          .map(type -> ofType(type, workspace))
          .orElseGet(() -> ofFile(workspace.find(name), workspace));
    } catch (LinkageError e) {
      throw new Refusal(Status.ERRORS, name + ": error: " + Failures.cannotLoad(e));
    }
  }

  private static Input ofType(Class<?> type, Workspace workspace) {
    return new Input(
        type.getName().replace('.', '/'),
        workspace.failures().placeOf(type),
        () -> workspace.program(type),
        failure -> workspace.failures().ofType(type, failure));
  }

  private static Input ofFile(KernelFile file, Workspace workspace) {
    return new Input(
        file.folder() + file.stem(),
        file.place(),
        () -> workspace.program(file),
        failure -> workspace.failures().ofFile(file, failure));
  }
}
