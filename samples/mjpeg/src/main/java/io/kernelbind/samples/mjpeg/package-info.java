/** A threaded M-JPEG encoder. {@link io.kernelbind.samples.mjpeg.Encoder} is the heart of it. */
@NullMarked
package io.kernelbind.samples.mjpeg;

import org.jspecify.annotations.NullMarked;
