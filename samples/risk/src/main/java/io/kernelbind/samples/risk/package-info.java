/** The losses of a portfolio, from one model in plain Java, on the JVM and on a device. */
@NullMarked
package io.kernelbind.samples.risk;

import org.jspecify.annotations.NullMarked;
