package io.kernelbind.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a message of the {@link Protocol}. Its Rust source describes the encoding. */
public final class Encoder {
  /** What every type of the protocol is. */
  public interface Message {
    void write(Encoder out);

    /** The encoded message, followed by bytes that mean nothing. */
    default byte[] encode() {
      var out = new Encoder();
      write(out);
      return out.buffer;
    }
  }

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] buffer = new byte[384];
  private int size;

  /** Writes so many of the low bytes. */
  void number(long number, int bytes) {
    makeRoom(Long.BYTES);
    LONG.set(buffer, size, number);
    size += bytes;
  }

  void flag(boolean flag) {
    number(flag ? 1 : 0, 1);
  }

  void bytes(byte[] bytes) {
    number(bytes.length, Integer.BYTES);
    makeRoom(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
  }

  void text(String text) {
    bytes(text.getBytes(UTF_8));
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
