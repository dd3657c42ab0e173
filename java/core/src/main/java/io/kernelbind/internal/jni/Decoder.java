package io.kernelbind.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a message of the {@link Protocol}. Its Rust source describes the encoding. */
public final class Decoder {
  private final ByteBuffer buffer;

  public Decoder(byte[] message) {
    this.buffer = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The index of an enum's variant. */
  int tag() {
    return buffer.get();
  }

  int integer() {
    return buffer.getInt();
  }

  long number() {
    return buffer.getLong();
  }

  boolean flag() {
    return tag() != 0;
  }

  byte[] bytes() {
    byte[] bytes = new byte[integer()];
    buffer.get(bytes);
    return bytes;
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  long[] numbers(int count) {
    long[] numbers = new long[count];
    Arrays.setAll(numbers, index -> number());
    return numbers;
  }

  <T> List<T> list(int count, Supplier<T> item) {
    var items = new ArrayList<T>(count);
    while (items.size() < count) {
      items.add(item.get());
    }
    return Collections.unmodifiableList(items);
  }

  <T> @Nullable T optional(Supplier<T> item) {
    return flag() ? item.get() : null;
  }
}
