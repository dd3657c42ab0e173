package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.invalid;
import static io.kernelbind.internal.Checks.unbuildable;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.kernelbind.BuildException;
import io.kernelbind.DeviceException;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.program.Compiler.Built;
import io.kernelbind.internal.program.ModuleFile.Build;
import io.kernelbind.internal.program.ModuleFile.Target;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.LineMap;
import io.kernelbind.internal.source.SourceLocation;
import io.kernelbind.internal.source.SourceReader;
import io.kernelbind.internal.source.SourceText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;

/** Makes precompiled modules, and picks from one what a device can run. */
public final class Precompiler {
  private Precompiler() {}

  /** {@code fallback} gives a device if there is none to build for, and the headers need one. */
  public static void write(
      Recipe recipe,
      List<DeviceContext> devices,
      Supplier<DeviceContext> fallback,
      boolean withSource,
      Path file)
      throws IOException {
    if (devices.isEmpty() && !withSource) {
      throw invalid("A module needs at least one device, or the source.");
    }
    String options = recipe.options().driverLine();
    SourceReader files = new SourceReader(SourceText.MAX_SIZE);
    List<Build> builds = new ArrayList<>();
    for (DeviceContext device : devices) {
      Target target = target(device);
      if (builds.stream().noneMatch(build -> build.target().equals(target))) {
        Translated java = Translated.of(device, recipe);
        Recipe inC = java == null ? recipe : java.recipe();
        String text = Compiler.join(() -> device, inC, files);
        Built built =
            Compiler.source(device, recipe.root().name(), text, inC.options().driverLine(), false);
        try (Executable executable = built.executable()) {
          int alignment = (int) built.code().alignment();
          builds.add(
              new Build(
                  target,
                  alignment,
                  built.signatures(),
                  executable.binary(),
                  java == null ? "" : java.digest(device)));
        }
      }
    }
    String source = "";
    boolean isJava = recipe.root() instanceof SourceLocation.Java;
    if (withSource && !isJava) {
      source =
          Compiler.join(() -> devices.isEmpty() ? fallback.get() : devices.get(0), recipe, files);
      if (recipe.root() instanceof SourceLocation.File root) {
        String name = root.name();
        int folder = name.length() - String.valueOf(root.path().getFileName()).length();
        source = LineMap.withoutFolder(source, name.substring(0, folder));
      }
    }
    replace(
        file,
        new ModuleFile(options, source, isJava ? recipe.root().name() : "", builds).toBytes());
  }

  static Built load(DeviceContext device, Recipe recipe, byte[] bytes, boolean timed) {
    String origin = recipe.root().name();
    Appendix appendix = recipe.appendix();
    ModuleFile module = ModuleFile.read(origin, bytes);
    if (!module.java().isEmpty()) {
      return loadJava(device, recipe, module, timed);
    }
    Built rebuilt = OldExpressions.rebuild(device, origin, module, appendix, timed);
    if (rebuilt != null) {
      return rebuilt;
    }
    Target target = target(device);
    for (Build build : module.builds()) {
      if (build.target().equals(target)) {
        Code code = new Code(Form.BINARY, build.binary(), module.options(), build.alignment());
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
      throw unbuildable(
          "The module %s has no code for %s. It was written for %s. Write it again for this device,"
              + " or with its source.",
          origin, target, module.builds().stream().map(Build::target).toList());
    }
    return Compiler.source(device, origin, module.source(), module.options(), timed);
  }

  /**
   * The class is its source. A binary serves only while the class still translates to the same C.
   */
  private static Built loadJava(
      DeviceContext device, Recipe recipe, ModuleFile module, boolean timed) {
    String origin = recipe.root().name();
    ClassLoader loader =
        recipe.root() instanceof SourceLocation.Resource resource
            ? resource.finder().getClassLoader()
            : Thread.currentThread().getContextClassLoader();
    Class<?> type;
    try {
      type = Class.forName(module.java(), false, loader);
    } catch (ClassNotFoundException e) {
      throw unbuildable(
          "The module %s is of the class %s. Put that on the class path.", origin, module.java());
    }
    BuildOptions options =
        module.options().isEmpty() ? BuildOptions.NONE : BuildOptions.NONE.parse(module.options());
    Translated java =
        Objects.requireNonNull(
            Translated.of(
                device,
                new Recipe(Form.SOURCE, SourceLocation.of(type), options, recipe.appendix())));
    for (Build build : module.builds()) {
      if (build.target().equals(target(device)) && build.digest().equals(java.digest(device))) {
        Code code =
            new Code(
                Form.BINARY,
                build.binary(),
                java.recipe().options().driverLine(),
                build.alignment());
        try {
          return Compiler.precompiled(device, origin, code, build.signatures(), timed).as(java);
        } catch (BuildException | DeviceException e) {
          break; // A driver can change what it accepts without changing its version.
        }
      }
    }
    return Compiler.compile(device, java.recipe(), timed).as(java);
  }

  private static BuildException rejected(String origin, Target target) {
    return unbuildable(
        "The driver of %s rejects the module %s with CL_INVALID_BINARY. Write it again, or with its"
            + " source.",
        target, origin);
  }

  private static Target target(DeviceContext device) {
    return new Target(
        device.info.platform(), device.name(), device.info.version(), device.info.driverVersion());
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
