/** Binds Java interfaces to OpenCL kernels. Start at {@link io.kernelbind.Device}. */
module io.kernelbind {
  requires java.management;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports io.kernelbind;
}
