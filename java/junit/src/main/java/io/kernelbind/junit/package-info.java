/** Leak checks for JUnit 5: see {@link io.kernelbind.junit.NoLeaks}. */
@NullMarked
package io.kernelbind.junit;

import org.jspecify.annotations.NullMarked;
