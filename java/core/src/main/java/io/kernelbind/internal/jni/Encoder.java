package io.kernelbind.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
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
      return out.buffer;
    }
  }

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] buffer = new byte[192];
  private int size;

  void number(long number) {
    makeRoom(1 + Long.BYTES);
    if (number >= 0 && number < 255) {
      buffer[size++] = (byte) number;
    } else {
      buffer[size] = -1;
      LONG.set(buffer, size + 1, number);
      size += 1 + Long.BYTES;
    }
  }

  void flag(boolean flag) {
    number(flag ? 1 : 0);
  }

  void bytes(byte[] bytes) {
    number(bytes.length);
    makeRoom(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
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
    flag(value != null);
    if (value != null) {
      item.accept(value);
    }
  }

  private void makeRoom(int bytes) {
    if (buffer.length - size < bytes) {
      buffer = Arrays.copyOf(buffer, 2 * buffer.length + bytes);
    }
  }
}
