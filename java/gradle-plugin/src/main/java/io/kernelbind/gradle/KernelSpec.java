package io.kernelbind.gradle;

import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.Optional;

/** One entry of the {@code kernelbind} block: some kernels, and how to build them. */
public interface KernelSpec {
  /** The file, by its path under {@code src/main/opencl}, or else an interface or a class. */
  @Input
  Property<String> getTarget();

  /** Macros, each {@code NAME} or {@code NAME=replacement}. */
  @Input
  ListProperty<String> getDefines();

  /** Build options, such as {@code -cl-fast-relaxed-math} or {@code -I headers}. */
  @Input
  ListProperty<String> getOptions();

  /** A file to generate an interface for. */
  interface Generated extends KernelSpec {
    /** The qualified name. By default {@code example/box_blur.cl} gives {@code example.BoxBlur}. */
    @Input
    @Optional
    Property<String> getInterfaceName();
  }

  /** A file or a class to write a module for. */
  interface Precompiled extends KernelSpec {
    /** Whether the module holds the source, for any other device or driver. True by default. */
    @Input
    Property<Boolean> getWithSource();
  }
}
