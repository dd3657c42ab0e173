package io.kernelbind.gradle;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.Directory;
import org.gradle.api.file.FileCollection;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.Copy;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.jvm.toolchain.JavaToolchainService;

/** Adds Kernelbind to a project, with {@code src/main/opencl} and the tasks that work on it. */
public final class KernelbindPlugin implements Plugin<Project> {
  /** For Gradle to call. */
  public KernelbindPlugin() {}

  @Override
  public void apply(Project project) {
    project.getPluginManager().apply(JavaPlugin.class);
    new Wiring(project).connect();
  }

  private static String version() {
    try (InputStream in = KernelbindPlugin.class.getResourceAsStream("version.properties")) {
      Properties properties = new Properties();
      properties.load(Objects.requireNonNull(in, "version.properties"));
      return Objects.requireNonNull(properties.getProperty("version"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean parseSwitch(String name, String value) {
    if (!value.matches("true|false")) {
      throw new GradleException(name + " must be true or false, not " + value);
    }
    return value.equals("true");
  }

  /** Sets up one project. */
  private static final class Wiring {
    private final Project project;
    private final JavaPluginExtension java;
    private final SourceSet main;
    private final KernelbindExtension extension;
    private final Directory kernels;
    private final FileCollection resourceFolders;
    private final Configuration libraries;

    Wiring(Project project) {
      this.project = project;
      java = project.getExtensions().getByType(JavaPluginExtension.class);
      main = java.getSourceSets().getByName(SourceSet.MAIN_SOURCE_SET_NAME);
      extension = project.getExtensions().create("kernelbind", KernelbindExtension.class);
      kernels = project.getLayout().getProjectDirectory().dir("src/main/opencl");
      resourceFolders = main.getResources().getSourceDirectories();
      libraries =
          project.getConfigurations().getByName(main.getRuntimeClasspathConfigurationName());
    }

    void connect() {
      main.getResources().srcDir(kernels);
      addLibrary();
      configureAllTasks();
      addGenerate(addPrecompile());
      addPrecompileClasses();
      addCheck();
    }

    private void addLibrary() {
      String library = "io.kernelbind:kernelbind:" + version();
      project.getDependencies().add(main.getImplementationConfigurationName(), library);
      // A library's interfaces extend Binding, so its users compile against Kernelbind too.
      project
          .getPluginManager()
          .withPlugin(
              "java-library",
              applied -> project.getDependencies().add(main.getApiConfigurationName(), library));
    }

    private void configureAllTasks() {
      Configuration tool = project.getConfigurations().create("kernelbindTool");
      tool.setDescription("The command that Kernelbind's tasks run.");
      tool.setCanBeConsumed(false);
      tool.defaultDependencies(
          all ->
              all.add(
                  project.getDependencies().create("io.kernelbind:kernelbind-cli:" + version())));
      JavaToolchainService toolchains =
          project.getExtensions().getByType(JavaToolchainService.class);
      ProviderFactory providers = project.getProviders();
      project
          .getTasks()
          .withType(KernelTask.class)
          .configureEach(
              task -> {
                task.getToolClasspath().from(tool);
                task.getLauncher().convention(toolchains.launcherFor(java.getToolchain()));
                task.getDevices().convention(extension.getDevices());
                task.getSystemProperties()
                    .putAll(providers.systemPropertiesPrefixedBy("kernelbind."));
                for (String name : List.of("KERNELBIND_DEVICE", "OCL_ICD_VENDORS")) {
                  task.getInputs().property(name, providers.environmentVariable(name).orElse(""));
                }
              });
    }

    /** Returns the folder of the modules, if any is asked for. */
    private FileCollection addPrecompile() {
      TaskProvider<PrecompileKernels> precompile =
          project.getTasks().register("precompileKernels", PrecompileKernels.class);
      precompile.configure(
          task -> {
            task.setGroup("build");
            task.setDescription("Writes modules that load with no compiler run.");
            task.getSpecs().set(project.provider(() -> extension.precompiled));
            configureWriter(task, "resources");
          });
      FileCollection modules =
          when(
              () -> !extension.precompiled.isEmpty(),
              precompile.flatMap(PrecompileKernels::getOutputDirectory));
      addToResources(modules);
      return modules;
    }

    /** A task of its own, since a file's module may be needed to compile the classes. */
    private void addPrecompileClasses() {
      TaskProvider<PrecompileKernels> precompile =
          project.getTasks().register("precompileKernelClasses", PrecompileKernels.class);
      precompile.configure(
          task -> {
            task.setGroup("build");
            task.setDescription("Writes modules for kernels in Java.");
            task.getSpecs().set(project.provider(() -> extension.precompiledClasses));
            task.onlyIf(
                "precompileClass names a class",
                self -> !((PrecompileKernels) self).getSpecs().get().isEmpty());
            task.getClasspath().from(main.getOutput().getClassesDirs());
            task.getSourceFolders().from(main.getAllSource().getSourceDirectories());
            configureWriter(task, "modules");
          });
      addToResources(
          when(
              () -> !extension.precompiledClasses.isEmpty(),
              precompile.flatMap(PrecompileKernels::getOutputDirectory)));
    }

    /** Not as a resource folder, since those are what the modules are made from. */
    private void addToResources(FileCollection modules) {
      project
          .getTasks()
          .named(main.getProcessResourcesTaskName(), Copy.class)
          .configure(task -> task.from(modules));
    }

    private void addGenerate(FileCollection modules) {
      TaskProvider<GenerateKernelBindings> generate =
          project.getTasks().register("generateKernelBindings", GenerateKernelBindings.class);
      generate.configure(
          task -> {
            task.setGroup("build");
            task.setDescription("Writes Java interfaces for kernel files.");
            task.getSpecs().set(project.provider(() -> extension.generated));
            task.getCommitTo().convention(extension.getCommitTo());
            task.getClasspath().from(modules);
            configureWriter(task, "sources");
          });
      Callable<Boolean> committed = () -> extension.getCommitTo().isPresent();
      main.getJava().srcDir(when(committed, extension.getCommitTo()));
      main.getJava()
          .srcDir(
              when(
                  () -> !committed.call() && !extension.generated.isEmpty(),
                  generate.flatMap(GenerateKernelBindings::getOutputDirectory)));
      project.getTasks().named(main.getCompileJavaTaskName(), task -> task.mustRunAfter(generate));
    }

    private void configureWriter(KernelWriterTask task, String kind) {
      task.getSourceFolders().from(resourceFolders);
      task.getClasspath().from(libraries);
      task.getKernelFolder().set(kernels);
      task.getOutputDirectory()
          .convention(
              project.getLayout().getBuildDirectory().dir("generated/" + kind + "/kernelbind"));
    }

    private void addCheck() {
      extension.getRequireDevice().convention(switchNamed("kernelbind.requireDevice").orElse(true));
      extension
          .getFailOnWarning()
          .convention(switchNamed("kernelbind.failOnWarning").orElse(false));
      TaskProvider<CheckKernels> check =
          project.getTasks().register("checkKernels", CheckKernels.class);
      check.configure(
          task -> {
            task.setGroup("verification");
            task.setDescription(
                "Compiles the kernels, and verifies the interfaces that bind them.");
            task.getClasses().from(main.getOutput().getClassesDirs());
            task.getClasspath().from(main.getRuntimeClasspath(), main.getCompileClasspath());
            task.getSourceFolders().from(main.getAllSource().getSourceDirectories());
            task.getSpecs().set(project.provider(() -> extension.checked));
            task.getSkipped().set(project.provider(() -> extension.skipped));
            task.getRequireDevice().convention(extension.getRequireDevice());
            task.getFailOnWarning().convention(extension.getFailOnWarning());
          });
      project.getTasks().named("check", task -> task.dependsOn(check));
    }

    private Provider<Boolean> switchNamed(String name) {
      return project.getProviders().gradleProperty(name).map(value -> parseSwitch(name, value));
    }

    /** The folder, with the task that fills it, if the condition holds once the script has run. */
    private FileCollection when(Callable<Boolean> condition, Provider<Directory> folder) {
      Callable<Object> choice = () -> condition.call() ? folder : List.<File>of();
      return project.files(choice);
    }
  }
}
