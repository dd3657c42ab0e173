package io.kernelbind.cli;

import io.kernelbind.Device;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code precompile}: writes a module for each file. */
final class Precompile {
  private Precompile() {}

  static void run(Arguments arguments, Report report) throws IOException {
    Path output = Arguments.path(arguments.single(Option.OUTPUT).orElse("."));
    try (Workspace workspace = new Workspace(arguments, report)) {
      List<KernelFile> files = arguments.operands().stream().map(workspace::find).toList();
      List<Device> devices = workspace.devices();
      for (KernelFile file : files) {
        Path module = output.resolve(file.folder() + file.stem() + ".kbm");
        if (!report.claim(module, file)) {
          continue;
        }

        try {
          workspace.program(file).writeModule(module, devices, !arguments.has(Option.NO_SOURCE));
          report.out().println("Wrote " + module);
        } catch (RuntimeException e) {
          workspace.failures().ofFile(file, e);
        }
      }
    }
  }
}
