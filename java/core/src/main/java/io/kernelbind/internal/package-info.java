/** What every layer may use: checks, settings, threads, and the making of public values. */
@NullMarked
package io.kernelbind.internal;

import org.jspecify.annotations.NullMarked;
