/** The M-JPEG encoder, across Spark's executors. */
@NullMarked
package io.kernelbind.samples.spark;

import org.jspecify.annotations.NullMarked;
