/** Kernels in Java: what the compiler is told of classes and objects, and what a call gives it. */
@NullMarked
package io.kernelbind.internal.translation;

import org.jspecify.annotations.NullMarked;
