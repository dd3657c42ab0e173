package io.kernelbind.gradle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Writes a Java interface for each kernel file, with records for its structs. */
@DisableCachingByDefault(because = "The outcome depends on this machine's OpenCL driver")
public abstract class GenerateKernelBindings extends KernelWriterTask {
  /** For Gradle to call. */
  @SuppressWarnings("this-escape") // Gradle configures a task in its constructor.
  public GenerateKernelBindings() {
    getOutputs().upToDateWhen(task -> !((GenerateKernelBindings) task).getCommitTo().isPresent());
  }

  /** The files. If there is none, every {@code .cl} file is taken. */
  @Nested
  public abstract ListProperty<KernelSpec.Generated> getSpecs();

  /**
   * A source folder to write to instead. It is no output, so Gradle never cleans it, and only files
   * that were generated are replaced.
   */
  @Internal
  public abstract DirectoryProperty getCommitTo();

  @TaskAction
  void generate() throws IOException {
    String output = "--output=" + getCommitTo().orElse(getOutputDirectory()).get().getAsFile();
    List<List<String>> commands = new ArrayList<>();
    for (KernelSpec.Generated spec : getSpecs().get()) {
      List<String> more = new ArrayList<>(List.of(output));
      if (spec.getInterfaceName().isPresent()) {
        more.add("--name=" + spec.getInterfaceName().get());
      }
      commands.add(command("generate", spec, more));
    }
    write("generate", commands, output);
  }
}
