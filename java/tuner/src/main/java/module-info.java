/** Finds the fastest way to run a kernel. Start at {@link io.kernelbind.tuner.Tuner}. */
module io.kernelbind.tuner {
  requires transitive io.kernelbind;
  requires static org.jspecify;

  exports io.kernelbind.tuner;
}
