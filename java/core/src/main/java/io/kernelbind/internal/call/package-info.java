/** Calls, batches and background calls; whose an array is, and when. */
@NullMarked
package io.kernelbind.internal.call;

import org.jspecify.annotations.NullMarked;
