/** The Gradle plugin {@code io.kernelbind}. */
@NullMarked
package io.kernelbind.gradle;

import org.jspecify.annotations.NullMarked;
