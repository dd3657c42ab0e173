/** A material-point fluid, loaded from a precompiled module. */
@NullMarked
package io.kernelbind.samples.mpm;

import org.jspecify.annotations.NullMarked;
