package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kernelbind.Device;
import io.kernelbind.Kernels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/** {@code generate}: writes an interface for each file, and replaces only what it wrote before. */
final class Generate {
  private Generate() {}

  static void run(Arguments arguments, Report report) throws IOException {
    Optional<Path> output = arguments.single(Option.OUTPUT).map(Arguments::path);
    Optional<InterfaceName> given = arguments.single(Option.NAME).map(InterfaceName::parse);
    try (Workspace workspace = new Workspace(arguments, report)) {
      List<KernelFile> files = arguments.operands().stream().map(workspace::find).toList();
      Device device = workspace.devices().get(0);
      for (KernelFile file : files) {
        InterfaceName name = given.orElseGet(() -> InterfaceName.of(file));
        String text;
        try (Kernels kernels = device.load(workspace.program(file))) {
          text =
              new InterfaceWriter(name, file, why -> report.problem(file.place(), "warning", why))
                  .write(kernels, arguments.all(Option.DEFINE), arguments.all(Option.OPTION));
        } catch (RuntimeException e) {
          workspace.failures().ofFile(file, e);
          continue;
        }
        if (output.isEmpty()) {
          report.out().print(text);
        } else if (report.claim(name.fileUnder(output.get()), file.place())) {
          write(name.fileUnder(output.get()), text, report);
        }
      }
    }
  }

  private static void write(Path file, String text, Report report) throws IOException {
    if (Files.exists(file)) {
      String old = Files.readString(file, ISO_8859_1).replace("\r\n", "\n");
      if (old.equals(text)) {
        report.out().println(file + " is up to date");
        return;
      }
      if (!old.contains(InterfaceWriter.MARK)) {
        report.error(
            new Place(file.toString(), 1),
            "this file was not generated, so it is kept. Remove it, or name the interface"
                + " otherwise.");
        return;
      }
    }
    Files.createDirectories(file.resolveSibling("."));
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    try {
      Files.writeString(draft, text);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    report.out().println("Wrote " + file);
  }
}
