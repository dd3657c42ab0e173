package io.kernelbind.gradle;

import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.Action;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.model.ObjectFactory;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code kernelbind} block. Files are named by their paths under {@code src/main/opencl}. */
@SuppressWarnings("JavaxInjectOnAbstractMethod") // Gradle implements them.
public abstract class KernelbindExtension {
  final List<KernelSpec> checked = new ArrayList<>();
  final List<String> skipped = new ArrayList<>();
  final List<KernelSpec.Generated> generated = new ArrayList<>();
  final List<KernelSpec.Precompiled> precompiled = new ArrayList<>();
  final List<KernelSpec.Precompiled> precompiledClasses = new ArrayList<>();

  /** For Gradle to call. */
  public KernelbindExtension() {}

  /** For Gradle to provide. */
  @Inject
  protected abstract ObjectFactory getObjects();

  /**
   * The devices to check on and precompile for: each part of a name, an index, or {@code all}. The
   * default is the one that {@code Device.best()} gives.
   */
  public abstract ListProperty<String> getDevices();

  /**
   * Whether {@code checkKernels} fails, rather than warns, where there is no device. The default is
   * the Gradle property {@code kernelbind.requireDevice}, or else true.
   */
  public abstract Property<Boolean> getRequireDevice();

  /**
   * Whether the compiler's warnings fail {@code checkKernels}. The default is the Gradle property
   * {@code kernelbind.failOnWarning}, or else false.
   */
  public abstract Property<Boolean> getFailOnWarning();

  /**
   * A source folder for generated interfaces that are to be committed. They are then written only
   * when {@code generateKernelBindings} is asked for, so compiling needs no device.
   */
  public abstract DirectoryProperty getCommitTo();

  /**
   * Generates an interface for a file, and compiles it with the project.
   *
   * <p>The JVM allows 253 words to a record or a method, counting two for a {@code long} or a
   * {@code double}. A larger struct is passed as bytes, and a kernel with more is left out, with a
   * warning. A file of more than about 400 kernels must be split.
   */
  public void generate(String file) {
    generate(file, spec -> {});
  }

  /** The same, with settings. One file may give several interfaces. */
  public void generate(String file, Action<? super KernelSpec.Generated> configure) {
    KernelSpec.Generated spec = create(KernelSpec.Generated.class, file);
    configure.execute(spec);
    generated.add(spec);
  }

  /** Writes a module for a file, as a resource of the same name that ends in {@code .kbm}. */
  public void precompile(String file) {
    precompile(file, spec -> {});
  }

  /** The same, with settings. */
  public void precompile(String file, Action<? super KernelSpec.Precompiled> configure) {
    precompiled.add(module(file, configure));
  }

  /**
   * Writes a module for a class of kernels, or for an interface with its {@code @Source}. {@code
   * example.Filters} gives the resource {@code example/Filters.kbm}.
   */
  public void precompileClass(String name) {
    precompileClass(name, spec -> {});
  }

  /** The same, with settings. */
  public void precompileClass(String name, Action<? super KernelSpec.Precompiled> configure) {
    precompiledClasses.add(module(name, configure));
  }

  /** Checks a file that no interface binds. */
  public void check(String file) {
    check(file, spec -> {});
  }

  /** Checks a file or an interface with the defines and options that it is given at run time. */
  public void check(String fileOrInterface, Action<? super KernelSpec> configure) {
    KernelSpec spec = create(KernelSpec.class, fileOrInterface);
    configure.execute(spec);
    checked.add(spec);
  }

  /** Leaves out of the check an interface or class that, say, only another driver can build. */
  public void skip(String interfaceName) {
    skipped.add(interfaceName);
  }

  private KernelSpec.Precompiled module(
      String target, Action<? super KernelSpec.Precompiled> configure) {
    KernelSpec.Precompiled spec = create(KernelSpec.Precompiled.class, target);
    spec.getWithSource().convention(true);
    configure.execute(spec);
    return spec;
  }

  private <T extends KernelSpec> T create(Class<T> type, String target) {
    T spec = getObjects().newInstance(type);
    spec.getTarget().set(target);
    return spec;
  }
}
