/** The sound field of a focused transducer, on Java arrays or on host arrays. */
@NullMarked
package io.kernelbind.samples.ultrasound;

import org.jspecify.annotations.NullMarked;
