package io.kernelbind.signal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** The OpenCL C that lies beside these classes. */
final class Sources {
  private Sources() {}

  static String text(String name) {
    try (InputStream in = Objects.requireNonNull(Sources.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A program in which {@code real} has that precision, and {@code vec} is that many of them. */
  static Program program(Precision precision, int vector, String text) {
    return Program.of(text("numbers.h") + text)
        .define("REAL", precision.typeName())
        .define("DOUBLE", precision == Precision.DOUBLE)
        .define("VECTOR", vector);
  }
}
