package io.kernelbind;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.kernelbind.Compiler.Built;
import io.kernelbind.ModuleFile.Build;
import io.kernelbind.ModuleFile.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Makes precompiled modules, and picks from one what a device can run. */
final class Precompiler {
  private Precompiler() {}

  static void write(Program.Recipe recipe, List<Device> devices, boolean withSource, Path file)
      throws IOException {
    if (devices.isEmpty() && !withSource) {
      throw new IllegalArgumentException("A module needs at least one device, or the source.");
    }
    String options = recipe.options().driverLine();
    SourceReader files = new SourceReader(SourceText.MAX_SIZE);
    List<Build> builds = new ArrayList<>();
    for (Device device : devices) {
      Target target = target(device);
      if (builds.stream().noneMatch(build -> build.target().equals(target))) {
        String text = Compiler.join(() -> device, recipe, files);
        Built built = Compiler.source(device, recipe.root().name(), text, options, false);
        try (Executable executable = built.executable()) {
          int alignment = built.code().alignment();
          builds.add(new Build(target, alignment, built.signatures(), executable.binary()));
        }
      }
    }
    String source = "";
    if (withSource) {
      source =
          Compiler.join(() -> devices.isEmpty() ? Device.best() : devices.get(0), recipe, files);
      if (recipe.root() instanceof SourceLocation.File root) {
        String name = root.name();
        int folder = name.length() - String.valueOf(root.path().getFileName()).length();
        source = LineMap.withoutFolder(source, name.substring(0, folder));
      }
    }
    replace(file, new ModuleFile(options, source, builds).toBytes());
  }

  static Built load(Device device, String origin, byte[] bytes, boolean timed) {
    ModuleFile module = ModuleFile.read(origin, bytes);
    Target target = target(device);
    for (Build build : module.builds()) {
      if (build.target().equals(target)) {
        Code code = new Code(Code.Form.BINARY, build.binary(), module.options(), build.alignment());
        try {
          return Compiler.precompiled(device, origin, code, build.signatures(), timed);
        } catch (BuildException | DeviceException e) {
          // A driver can change what it accepts without changing its version.
          if (module.source().isEmpty()) {
            throw e instanceof DeviceException failure
                    && failure.status().equals("CL_INVALID_BINARY")
                ? rejected(origin, target)
                : e;
          }
        }
      }
    }
    if (module.source().isEmpty()) {
      throw new BuildException(
          ("The module %s has no code for %s. It was written for %s. Write it again for this"
                  + " device, or with its source.")
              .formatted(origin, target, module.builds().stream().map(Build::target).toList()),
          "");
    }
    return Compiler.source(device, origin, module.source(), module.options(), timed);
  }

  private static BuildException rejected(String origin, Target target) {
    return new BuildException(
        ("The driver of %s rejects the module %s with CL_INVALID_BINARY. Write it again, or with"
                + " its source.")
            .formatted(target, origin),
        "");
  }

  private static Target target(Device device) {
    return new Target(device.platform(), device.name(), device.version(), device.driverVersion());
  }

  private static void replace(Path file, byte[] bytes) throws IOException {
    Path target = file.toAbsolutePath();
    Path folder = target.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    Path partial = target.resolveSibling("." + UUID.randomUUID() + ".partial");
    try {
      Files.write(partial, bytes, CREATE_NEW);
      Files.move(partial, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
