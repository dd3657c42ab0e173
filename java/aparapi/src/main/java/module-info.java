/**
 * Runs programs written for Aparapi. Its packages named {@code internal} are those that they use.
 */
module io.kernelbind.aparapi {
  requires transitive io.kernelbind;
  requires static java.desktop;
  requires static org.jspecify;

  exports com.aparapi;
  exports com.aparapi.device;
  exports com.aparapi.exception;
  exports com.aparapi.internal.exception;
  exports com.aparapi.internal.kernel;
  exports com.aparapi.internal.opencl;
  exports com.aparapi.internal.util;
  exports com.aparapi.opencl;
  exports com.aparapi.util.swing;
}
