package io.kernelbind.gradle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Writes a module for each kernel file: the devices' binaries, the signatures and the source. */
@DisableCachingByDefault(because = "The outcome depends on this machine's OpenCL driver")
public abstract class PrecompileKernels extends KernelWriterTask {
  /** For Gradle to call. */
  public PrecompileKernels() {}

  /** The files. If there is none, every {@code .cl} file is taken. */
  @Nested
  public abstract ListProperty<KernelSpec.Precompiled> getSpecs();

  @TaskAction
  void precompile() throws IOException {
    String output = "--output=" + getOutputDirectory().get().getAsFile();
    List<List<String>> commands = new ArrayList<>();
    for (KernelSpec.Precompiled spec : getSpecs().get()) {
      List<String> more =
          spec.getWithSource().get() ? List.of(output) : List.of(output, "--no-source");
      commands.add(command("precompile", spec, more));
    }
    write("precompile", commands, output);
  }
}
