/**
 * Kernelbind beside Aparapi and LWJGL. {@link io.kernelbind.samples.benchmarks.Benchmarks} loads
 * none of them: it has a {@link io.kernelbind.samples.benchmarks.Worker} JVM for each.
 */
@NullMarked
package io.kernelbind.samples.benchmarks;

import org.jspecify.annotations.NullMarked;
