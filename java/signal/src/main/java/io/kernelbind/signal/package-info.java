/**
 * Fourier transforms and convolution. Start at {@link io.kernelbind.signal.Fft} or {@link
 * io.kernelbind.signal.Convolution}.
 */
@NullMarked
package io.kernelbind.signal;

import org.jspecify.annotations.NullMarked;
