/**
 * Sorts, scans and other parallel algorithms. Start at {@link io.kernelbind.algorithms.Algorithms}.
 */
@NullMarked
package io.kernelbind.algorithms;

import org.jspecify.annotations.NullMarked;
