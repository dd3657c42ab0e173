/** Kernels behind a Swing interface. */
@NullMarked
package com.aparapi.util.swing;

import org.jspecify.annotations.NullMarked;
