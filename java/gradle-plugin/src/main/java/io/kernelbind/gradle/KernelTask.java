package io.kernelbind.gradle;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.VerificationException;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.process.ExecOperations;
import org.gradle.work.DisableCachingByDefault;

/** A task that asks the driver's compiler, in a process of its own. */
@DisableCachingByDefault(because = "The outcome depends on this machine's OpenCL driver")
@SuppressWarnings("JavaxInjectOnAbstractMethod") // Gradle implements them.
public abstract class KernelTask extends DefaultTask {
  KernelTask() {
    getReceipt()
        .convention(getLayout().getBuildDirectory().file("kernelbind/" + getName() + ".txt"));
    getOutputs().upToDateWhen(task -> ((KernelTask) task).receipt().isCurrent());
  }

  /** The devices to use: each part of a name, an index, or {@code all}. None means the best. */
  @Input
  public abstract ListProperty<String> getDevices();

  /** The JVM of the process. The default is the project's toolchain. */
  @Nested
  public abstract Property<JavaLauncher> getLauncher();

  /** The system properties of the process. They start as the build's {@code kernelbind.*}. */
  @Input
  public abstract MapProperty<String, String> getSystemProperties();

  /** The roots under which kernels, headers and the sources of interfaces are found. */
  @InputFiles
  @PathSensitive(PathSensitivity.RELATIVE)
  public abstract ConfigurableFileCollection getSourceFolders();

  /** Other classes and resources, such as libraries that hold headers. */
  @Classpath
  public abstract ConfigurableFileCollection getClasspath();

  /** The {@code kernelbind} command and the library. */
  @Classpath
  public abstract ConfigurableFileCollection getToolClasspath();

  /** Where the task notes that it has succeeded. */
  @OutputFile
  protected abstract RegularFileProperty getReceipt();

  /** For Gradle to provide. */
  @Inject
  protected abstract ExecOperations getExec();

  /** For Gradle to provide. */
  @Inject
  protected abstract ProjectLayout getLayout();

  /** Starts a command line with all that the commands have in common. */
  List<String> command(String name) {
    List<String> words = new ArrayList<>(List.of(name));
    getDevices().get().forEach(device -> words.add("--device=" + device));
    getSourceFolders().forEach(folder -> words.add("--sources=" + folder));
    getClasspath().forEach(entry -> words.add("--class-path=" + entry));
    return words;
  }

  List<String> command(String name, KernelSpec spec, List<String> more) {
    List<String> words = command(name);
    spec.getDefines().get().forEach(define -> words.addAll(List.of("-D", define)));
    spec.getOptions().get().forEach(option -> words.add("--option=" + option));
    words.addAll(more);
    words.addAll(List.of("--", spec.getTarget().get()));
    return words;
  }

  /** Runs the commands, and returns what they printed. */
  String execute(List<List<String>> commands) throws IOException {
    receipt().revoke();
    File workingFolder = getLayout().getProjectDirectory().getAsFile();
    WorkerProcess.Outcome outcome =
        new WorkerProcess(getExec(), getTemporaryDir().toPath())
            .run(
                commands,
                process -> {
                  process.setExecutable(getLauncher().get().getExecutablePath().getAsFile());
                  process.setClasspath(getToolClasspath());
                  process.setWorkingDir(workingFolder);
                  process.systemProperties(getSystemProperties().get());
                });
    switch (outcome.status()) {
      case OK -> {
        if (!outcome.problems().isEmpty()) {
          getLogger().warn(outcome.problems());
        }
        receipt().issue(outcome.headerFolders());
      }
      case NO_DEVICE -> withoutDevice(outcome.problems());
      case ERRORS -> {
        // As with javac, editors follow the lines of the log, and people read the summary.
        getLogger().error(outcome.problems());
        throw new VerificationException("The kernels have errors.\n" + outcome.problems());
      }
      case FAILED -> throw new GradleException(outcome.problems());
    }
    return outcome.output();
  }

  abstract void withoutDevice(String advice);

  private Receipt receipt() {
    return new Receipt(getReceipt().get().getAsFile().toPath());
  }
}
