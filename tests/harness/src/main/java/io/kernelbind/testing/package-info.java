/** What Kernelbind's tests share: the witness, fresh JVMs, threads and waiting. */
package io.kernelbind.testing;
