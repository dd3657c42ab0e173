/** One short program for each idea of the API. */
@NullMarked
package io.kernelbind.samples.basics;

import org.jspecify.annotations.NullMarked;
