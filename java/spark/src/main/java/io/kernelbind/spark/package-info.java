/** Kernels in Spark tasks: see {@link io.kernelbind.spark.SparkBinding}. */
@NullMarked
package io.kernelbind.spark;

import org.jspecify.annotations.NullMarked;
