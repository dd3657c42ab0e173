/** Lambdas as kernels: on a device, and on the JVM's own threads. */
@NullMarked
package io.kernelbind.internal.parallel;

import org.jspecify.annotations.NullMarked;
