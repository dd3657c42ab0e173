package io.kernelbind;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

final class Fixtures {
  private Fixtures() {}

  static byte[] bytes(String name) {
    try (InputStream in = Fixtures.class.getResourceAsStream(name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text that the driver would be given. */
  static String joined(Program program) {
    return Includes.join(
        program.recipe().root(),
        program.recipe().options(),
        new SourceReader(SourceText.MAX_SIZE),
        (text, tokens) -> {
          throw new AssertionError("No header is named by a macro here.");
        });
  }
}
