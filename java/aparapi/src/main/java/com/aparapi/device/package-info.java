/** Devices, and the binding of an interface to one. */
@NullMarked
package com.aparapi.device;

import org.jspecify.annotations.NullMarked;
