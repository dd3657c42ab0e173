/** Smooths a stack of images that is larger than the device may hold. */
@NullMarked
package io.kernelbind.samples.volume;

import org.jspecify.annotations.NullMarked;
