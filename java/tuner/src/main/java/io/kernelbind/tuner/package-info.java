/** Finds a kernel's fastest defines and local sizes. Start at {@link io.kernelbind.tuner.Tuner}. */
@NullMarked
package io.kernelbind.tuner;

import org.jspecify.annotations.NullMarked;
