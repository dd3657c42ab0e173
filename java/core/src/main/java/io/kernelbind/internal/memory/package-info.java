/** Arrays, buffers, segments and records as bytes. */
@NullMarked
package io.kernelbind.internal.memory;

import org.jspecify.annotations.NullMarked;
