/** The choice of a default device. Despite the name, programs use this package. */
@NullMarked
package com.aparapi.internal.kernel;

import org.jspecify.annotations.NullMarked;
