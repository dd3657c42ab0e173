/** What a kernel throws. */
@NullMarked
package com.aparapi.exception;

import org.jspecify.annotations.NullMarked;
