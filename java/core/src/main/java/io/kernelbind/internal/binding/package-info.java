/** Turns an interface into a plan, with one handler for each parameter. */
@NullMarked
package io.kernelbind.internal.binding;

import org.jspecify.annotations.NullMarked;
