package io.kernelbind.gradle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.GradleException;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileSystemOperations;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.work.DisableCachingByDefault;

/** A task that writes a file for each kernel file. */
@DisableCachingByDefault(because = "The outcome depends on this machine's OpenCL driver")
@SuppressWarnings("JavaxInjectOnAbstractMethod") // Gradle implements them.
public abstract class KernelWriterTask extends KernelTask {
  KernelWriterTask() {}

  /** A folder under the build folder, which this task empties each time. */
  @OutputDirectory
  public abstract DirectoryProperty getOutputDirectory();

  /** The source folder whose {@code .cl} files are taken if no file is named. */
  @Internal
  public abstract DirectoryProperty getKernelFolder();

  /** For Gradle to provide. */
  @Inject
  protected abstract FileSystemOperations getFileOperations();

  /** Runs the commands for the named files, or else one for all files. */
  void write(String name, List<List<String>> named, String output) throws IOException {
    emptyOutputDirectory();
    if (!named.isEmpty()) {
      getLogger().info(execute(named));
      return;
    }
    List<String> files = new ArrayList<>();
    getKernelFolder()
        .getAsFileTree()
        .matching(only -> only.include("**/*.cl"))
        .forEach(file -> files.add(file.getPath()));
    if (files.isEmpty()) {
      throw new GradleException("There is no .cl file under " + getKernelFolder().get() + ".");
    }
    List<String> all = command(name);
    all.add(output);
    all.addAll(files.stream().sorted().toList());
    getLogger().lifecycle(execute(List.of(all)));
    getLogger()
        .lifecycle(
            "To make a file part of every build, add kernelbind { {}(\"path/of/file.cl\") }.",
            name);
  }

  private void emptyOutputDirectory() {
    var folder = getOutputDirectory().get().getAsFile().toPath().normalize();
    var build = getLayout().getBuildDirectory().get().getAsFile().toPath().normalize();
    if (!folder.startsWith(build) || folder.equals(build)) {
      throw new GradleException(
          "The outputDirectory of %s is emptied on each run, so it must lie inside %s. For interfaces"
                  .formatted(getName(), build)
              + " that you commit, set commitTo in the kernelbind block.");
    }
    getFileOperations().delete(all -> all.delete(folder));
  }

  @Override
  void withoutDevice(String advice) {
    throw new GradleException(getName() + " needs a device's compiler. " + advice);
  }
}
