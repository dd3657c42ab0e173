/** Devices, what is open on them, and what was forgotten. */
@NullMarked
package io.kernelbind.internal.lifetime;

import org.jspecify.annotations.NullMarked;
