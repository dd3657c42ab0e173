/** A tiled matrix product, set up and torn down on short-lived threads. */
@NullMarked
package io.kernelbind.samples.sgemm;

import org.jspecify.annotations.NullMarked;
