package io.kernelbind.cli;

import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.Source;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the commands share: the user's kernel files, with the options and devices to build them. */
final class Workspace implements Closeable {
  private static final Pattern HEADER_FOLDER = Pattern.compile("(?:^|\\s)-I\\s*(.+?)(?=\\s+-|$)");

  private final Arguments arguments;
  private final Report report;
  private final Sources sources;
  private final UserClasses resources;

  Workspace(Arguments arguments, Report report) throws IOException {
    this.arguments = arguments;
    this.report = report;
    sources = Sources.under(arguments.all(Option.SOURCES));
    resources =
        new UserClasses(
            Stream.concat(sources.roots().stream(), arguments.classPath().stream()).toList());
    noteHeaderFolders(arguments.all(Option.OPTION));
  }

  List<Device> devices() {
    return Devices.chosen(arguments.all(Option.DEVICE));
  }

  Failures failures() {
    return new Failures(sources, report);
  }

  /** The type of that name on the class path, unless there is a file of that name. */
  Optional<Class<?>> findType(String name) {
    return Files.isRegularFile(Arguments.path(name)) ? Optional.empty() : resources.named(name);
  }

  /**
   * Finds a file by its path or by its name as a resource. One that lies under a root is read as a
   * resource either way, so that its headers are found as they will be in a jar.
   */
  KernelFile find(String name) {
    Path path = Arguments.path(name);
    boolean onDisk = Files.isRegularFile(path);
    Optional<String> asResource =
        onDisk ? sources.resourceOf(path) : Optional.of(name.replaceFirst("^/+", ""));
    if (asResource.isEmpty()) {
      Program program =
          name.endsWith(".kbm")
              ? Program.module(path)
              : name.endsWith(".spv") ? Program.spirv(path) : Program.file(path);
      return new KernelFile(
          String.valueOf(path.getFileName()), false, new Place(path.toString(), 1), program);
    }
    String resource = asResource.get();
    if (resources.getResource(resource) == null) {
      throw new Refusal(
          Status.USAGE,
          "Cannot find %s: it is no file, and nothing under %s or on the class path."
              .formatted(name, sources.roots()));
    }
    Class<?> anchor = resources.anchor();
    Program program =
        name.endsWith(".kbm")
            ? Program.module(anchor, "/" + resource)
            : name.endsWith(".spv")
                ? Program.spirv(anchor, "/" + resource)
                : Program.resource(anchor, "/" + resource);
    return new KernelFile(resource, true, new Place(sources.fileOf(resource), 1), program);
  }

  Program program(KernelFile file) {
    return withOptions(withDefines(file.program()));
  }

  /** That of an interface or a class. One run may take both languages, and Java has no macros. */
  Program program(Class<?> type) {
    if (KernelClasses.standsAlone(type)) {
      return withOptions(Program.java(type));
    }
    BoundInterfaces.sourceOwners(type)
        .flatMap(owner -> Stream.of(owner.getAnnotationsByType(Source.class)))
        .forEach(source -> noteHeaderFolders(List.of(source.options())));
    boolean isJava = KernelClasses.namedBy(type).findAny().isPresent();
    return withOptions(isJava ? Program.of(type) : withDefines(Program.of(type)));
  }

  private Program withDefines(Program bare) {
    Program program = bare;
    for (String define : arguments.all(Option.DEFINE)) {
      String[] parts = define.split("=", 2);
      program = program.define(parts[0].strip(), parts.length == 2 ? parts[1] : "1");
    }
    return program;
  }

  private Program withOptions(Program bare) {
    Program program = bare;
    for (String option : arguments.all(Option.OPTION)) {
      program = program.option(option);
    }
    return program;
  }

  private void noteHeaderFolders(List<String> options) {
    for (String option : options) {
      Matcher folder = HEADER_FOLDER.matcher(option.replace("\"", ""));
      while (folder.find()) {
        report.headerFolders().add(Arguments.path(folder.group(1).strip()));
      }
    }
  }

  @Override
  public void close() throws IOException {
    resources.close();
  }
}
