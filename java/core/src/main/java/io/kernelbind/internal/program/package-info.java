/** Builds, signatures, type probes, modules and SPIR-V. */
@NullMarked
package io.kernelbind.internal.program;

import org.jspecify.annotations.NullMarked;
