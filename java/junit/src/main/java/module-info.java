/** Fails a test that leaks. Start at {@link io.kernelbind.junit.NoLeaks}. */
module io.kernelbind.junit {
  requires transitive io.kernelbind;
  requires transitive org.junit.jupiter.api;
  requires org.junit.platform.commons;
  requires static org.jspecify;

  exports io.kernelbind.junit;

  opens io.kernelbind.junit to
      org.junit.platform.commons;
}
