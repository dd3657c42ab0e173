package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a static method that returns nothing a kernel of {@link Program#java}. Each item of a
 * call's range runs it, and learns from {@link Item} which it is.
 *
 * <p>It does on the device what it does on the JVM, exceptions included, or else it is refused with
 * a {@link BuildException}. An array that it does not write counts as {@code const}.
 *
 * <p>A class's bytes are read as a resource of that class, so an agent's changes are not
 * translated.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface KernelMethod {}
