package io.kernelbind.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a message of the {@link Protocol}. Its Rust source describes the encoding. */
public final class Decoder {
  private final ByteBuffer buffer;

  public Decoder(byte[] message) {
    this.buffer = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
  }

  long number() {
    return buffer.getLong();
  }

  boolean flag() {
    return number() != 0;
  }

  byte[] bytes() {
    byte[] bytes = new byte[(int) number()];
    buffer.get(bytes);
    return bytes;
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  long[] numbers() {
    return LongStream.range(0, number()).map(index -> number()).toArray();
  }

  <T> List<T> list(Supplier<T> item) {
    return Stream.generate(item).limit(number()).toList();
  }

  <T> @Nullable T optional(Supplier<T> item) {
    return flag() ? item.get() : null;
  }
}
