/** The {@code kernelbind} command, which the Gradle plugin runs too. */
@NullMarked
package io.kernelbind.cli;

import org.jspecify.annotations.NullMarked;
