package io.kernelbind.samples.benchmarks;

import java.util.Locale;

/** A way to call a kernel. Each runs in a JVM of its own. */
enum Contender {
  CORE("Core API", "kernelbind"),
  DROP_IN("Drop-in", "kernelbind"),
  APARAPI("Aparapi", "aparapi"),
  LWJGL("LWJGL", "lwjgl");

  final String title;

  /** Where its jars are. */
  final String folder;

  Contender(String title, String folder) {
    this.title = title;
    this.folder = folder;
  }

  boolean isOurs() {
    return this == CORE || this == DROP_IN;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
