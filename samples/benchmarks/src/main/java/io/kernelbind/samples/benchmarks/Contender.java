package io.kernelbind.samples.benchmarks;

import java.util.List;
import java.util.Locale;

/** A way to call a kernel. Each runs in a JVM of its own. */
enum Contender {
  CORE("Core API", "kernelbind"),
  COMPACT_HEADERS("Core API, compact headers", "kernelbind", "-XX:+UseCompactObjectHeaders"),
  ISOLATED("Isolated", "kernelbind", "-Dkernelbind.isolate=true", "-Dkernelbind.timeout=10"),
  DROP_IN("Drop-in", "kernelbind"),
  UNTIMED_DROP_IN("Drop-in, untimed", "kernelbind", "-Dkernelbind.profile=false"),
  APARAPI("Aparapi", "aparapi"),
  LWJGL("LWJGL", "lwjgl");

  final String title;

  /** Where its jars are. */
  final String folder;

  /** For its JVM. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
  final List<String> options;

  Contender(String title, String folder, String... options) {
    this.options = List.of(options);
    this.title = title;
    this.folder = folder;
  }

  boolean isOurs() {
    return folder.equals("kernelbind");
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
