package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says where the kernels of an interface come from. Give one of {@link #value}, {@link #resource}
 * and {@link #java}. An interface without this annotation takes that of the interface it extends.
 *
 * <p>It holds nothing that needs closing, and any thread may read it.
 *
 * @see Program#of(Class)
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Source {
  /** OpenCL C text. Its headers are resources beside the interface. */
  String value() default "";

  /**
   * A resource, found as {@link Class#getResource} would find it. It is OpenCL C, unless its name
   * ends in {@code .kbm} (a precompiled module) or {@code .spv} (SPIR-V).
   */
  String resource() default "";

  /** A class whose {@link KernelMethod}s are the kernels. */
  Class<?> java() default void.class;

  /** As {@link Program#fastMath}. */
  boolean fastMath() default false;

  /** Macros, each {@code NAME} or {@code NAME=replacement}. */
  String[] defines() default {};

  /** Build options, as for {@link Program#option}. */
  String[] options() default {};
}
