/** What every layer may use: checks, settings, threads, and types. */
@NullMarked
package io.kernelbind.internal;

import org.jspecify.annotations.NullMarked;
