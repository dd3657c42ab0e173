package io.kernelbind.testing;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Carries out {@link Witnessed}. */
final class WitnessExtension implements BeforeEachCallback, AfterEachCallback {
  private Map<String, String> settingsBefore = Map.of();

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
