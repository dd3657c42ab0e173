package io.kernelbind.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a message of the {@link Protocol}. Its Rust source describes the encoding. */
public final class Encoder {
  /** What every type of the protocol is. */
  public interface Message {
    void write(Encoder out);

    /** The encoded message, followed by zeros that mean nothing. */
    default byte[] encode() {
      var out = new Encoder();
      write(out);
      return out.buffer.array();
    }
  }

  private ByteBuffer buffer = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);

  void number(long number) {
    room(Long.BYTES).putLong(number);
  }

  void flag(boolean flag) {
    number(flag ? 1 : 0);
  }

  void bytes(byte[] bytes) {
    number(bytes.length);
    room(bytes.length).put(bytes);
  }

  void text(String text) {
    bytes(text.getBytes(UTF_8));
  }

  void numbers(long[] numbers) {
    number(numbers.length);
    for (long number : numbers) {
      number(number);
    }
  }

  <T> void list(List<T> items, Consumer<T> item) {
    number(items.size());
    items.forEach(item);
  }

  <T> void optional(@Nullable T value, Consumer<T> item) {
    list(value == null ? List.of() : List.of(value), item);
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      var larger = ByteBuffer.allocate(2 * buffer.capacity() + bytes);
      buffer = larger.order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
    }
    return buffer;
  }
}
