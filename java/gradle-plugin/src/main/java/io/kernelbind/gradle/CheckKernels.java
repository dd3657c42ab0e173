package io.kernelbind.gradle;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/**
 * Compiles the source of every interface that has one, and verifies every method against it. It
 * translates every class of Java kernels too.
 */
@DisableCachingByDefault(because = "The outcome depends on this machine's OpenCL driver")
public abstract class CheckKernels extends KernelTask {
  /** For Gradle to call. */
  public CheckKernels() {}

  /** The folders of classes in which to look for interfaces and Java kernels. */
  @Classpath
  public abstract ConfigurableFileCollection getClasses();

  /** Further files, and interfaces that need defines or options. */
  @Nested
  public abstract ListProperty<KernelSpec> getSpecs();

  /** The interfaces and classes to leave out. */
  @Input
  public abstract ListProperty<String> getSkipped();

  /** Whether to fail, rather than warn, where there is no device. */
  @Input
  public abstract Property<Boolean> getRequireDevice();

  /** Whether the compiler's warnings fail the task. */
  @Input
  public abstract Property<Boolean> getFailOnWarning();

  @Override
  List<String> command(String name) {
    List<String> words = super.command(name);
    if (getFailOnWarning().get()) {
      words.add("--fail-on-warning");
    }
    return words;
  }

  @TaskAction
  void check() throws IOException {
    List<List<String>> commands = new ArrayList<>();
    List<String> folders =
        getClasses().filter(File::exists).getFiles().stream().map(File::getPath).toList();
    if (!folders.isEmpty()) {
      List<String> rest = command("check");
      getSkipped().get().forEach(name -> rest.add("--skip=" + name));
      getSpecs().get().forEach(spec -> rest.add("--skip=" + spec.getTarget().get()));
      rest.addAll(folders);
      commands.add(rest);
    }
    getSpecs().get().forEach(spec -> commands.add(command("check", spec, List.of())));
    getLogger().info(execute(commands));
  }

  @Override
  void withoutDevice(String advice) {
    if (getRequireDevice().get()) {
      throw new GradleException(
          advice
              + "\nTo build without checking the kernels, pass -Pkernelbind.requireDevice=false or"
              + " set requireDevice = false in the kernelbind block.");
    }
    getLogger().warn("warning: the kernels were not checked. {}", advice);
  }
}
