/** An HTTP service that runs a kernel for each request. */
@NullMarked
package io.kernelbind.samples.service;

import org.jspecify.annotations.NullMarked;
