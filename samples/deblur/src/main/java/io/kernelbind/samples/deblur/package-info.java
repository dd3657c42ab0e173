/** Sharpens a photograph that is out of focus, with Java lambdas between Fourier transforms. */
@NullMarked
package io.kernelbind.samples.deblur;

import org.jspecify.annotations.NullMarked;
