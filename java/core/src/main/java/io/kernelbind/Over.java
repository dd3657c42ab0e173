package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Takes the place of the {@link Range}: the call runs one item for each element of this argument,
 * counted in the kernel's type. Rows give {@code (row length, rows)}, and an image its shape. A
 * kernel that never asks about one of those dimensions is refused.
 *
 * <p>Helpers and macros are followed to find that out. A kernel that computes the dimension's
 * number is trusted, and so is compiled code that does not record it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Over {}
