/**
 * Kernels in Spark tasks. Spark's jars are no modules, so this one finds them on the class path.
 */
module io.kernelbind.spark {
  requires transitive io.kernelbind;
  requires static org.jspecify;

  exports io.kernelbind.spark;
}
