/** Fourier transforms and convolution on a Kernelbind device. */
module io.kernelbind.signal {
  requires transitive io.kernelbind;
  requires static org.jspecify;

  exports io.kernelbind.signal;
}
