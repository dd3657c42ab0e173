/** OpenCL platforms. Despite the name, programs use this package. */
@NullMarked
package com.aparapi.internal.opencl;

import org.jspecify.annotations.NullMarked;
