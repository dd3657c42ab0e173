/** The parent of the checked exceptions. */
@NullMarked
package com.aparapi.internal.exception;

import org.jspecify.annotations.NullMarked;
