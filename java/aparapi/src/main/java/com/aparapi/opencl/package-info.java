/** The interface that a program extends, and its annotations. */
@NullMarked
package com.aparapi.opencl;

import org.jspecify.annotations.NullMarked;
