package io.kernelbind.testing;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Carries out {@link Witnessed}. */
final class WitnessExtension implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback {
  private Map<String, String> settingsBefore = Map.of();

  /** Loads the witness before a test's fields can start a helper process that it would miss. */
  @Override
  public void beforeAll(ExtensionContext context) {
    boolean unused = Witness.isPresent();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    settingsBefore = settings();
    if (Witness.isPresent()) {
      Witness.set("reset");
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    settings().keySet().forEach(System::clearProperty);
    settingsBefore.forEach(System::setProperty);
    if (Witness.isPresent()) {
      Witness.set("clear;honest");
      Witness.assertClean();
    }
  }

  private static Map<String, String> settings() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("kernelbind."))
        .collect(Collectors.toMap(name -> name, System::getProperty));
  }
}
