/** Source text: includes, macros, line maps and diagnostics. */
@NullMarked
package io.kernelbind.internal.source;

import org.jspecify.annotations.NullMarked;
