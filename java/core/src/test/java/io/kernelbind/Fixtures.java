package io.kernelbind;

import io.kernelbind.internal.binding.KernelCaller;
import io.kernelbind.internal.binding.Unwrapper;
import io.kernelbind.internal.program.Recipe;
import io.kernelbind.internal.source.Includes;
import io.kernelbind.internal.source.SourceReader;
import io.kernelbind.internal.source.SourceText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

public final class Fixtures {
  public static final Unwrapper API = ApiUnwrapper.INSTANCE;

  private Fixtures() {}

  public static Recipe recipe(Program program) {
    return program.recipe();
  }

  /** Why a Java type does not serve for a parameter, or null if it does. */
  public static String fault(Parameter parameter, Class<?> type) {
    return KernelCaller.mismatch(parameter, type, API);
  }

  public static byte[] bytes(String name) {
    try (InputStream in = Fixtures.class.getResourceAsStream(name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text that the driver would be given. */
  public static String joined(Program program) {
    return Includes.join(
        program.recipe().root(),
        program.recipe().options(),
        new SourceReader(SourceText.MAX_SIZE),
        (text, tokens) -> {
          throw new AssertionError("No header is named by a macro here.");
        });
  }
}
