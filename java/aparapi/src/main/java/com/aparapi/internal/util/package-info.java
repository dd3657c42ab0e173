/** Small helpers that programs reach for. */
@NullMarked
package com.aparapi.internal.util;

import org.jspecify.annotations.NullMarked;
