/**
 * Write a Java interface, point it at OpenCL C with {@link io.kernelbind.Source}, bind it on a
 * {@link io.kernelbind.Device} and call it from any thread.
 *
 * <p>Bad arguments throw {@link IllegalArgumentException}, use after disposal throws {@link
 * IllegalStateException}, and all else is a {@link io.kernelbind.KernelbindException}.
 */
@NullMarked
package io.kernelbind;

import org.jspecify.annotations.NullMarked;
