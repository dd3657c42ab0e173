/** Photo filters on ordinary Java arrays, each a chain of kernels in one batch. */
@NullMarked
package io.kernelbind.samples.laplacian;

import org.jspecify.annotations.NullMarked;
