/** Loading the native library, and the protocol that it speaks. */
@NullMarked
package io.kernelbind.internal.jni;

import org.jspecify.annotations.NullMarked;
