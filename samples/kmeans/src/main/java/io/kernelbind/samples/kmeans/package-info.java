/** Reduces a picture's colours by k-means, with expressions alone. */
@NullMarked
package io.kernelbind.samples.kmeans;

import org.jspecify.annotations.NullMarked;
