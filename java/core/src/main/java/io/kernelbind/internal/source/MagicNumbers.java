package io.kernelbind.internal.source;

import java.nio.ByteBuffer;

/** Tells compiled code by its first bytes. */
public final class MagicNumbers {
  public static final long MODULE = 0x894B424D0D0A1A0AL;
  public static final int SPIRV = 0x07230203;

  private MagicNumbers() {}

  public static boolean isModule(byte[] bytes) {
    return bytes.length >= Long.BYTES && ByteBuffer.wrap(bytes).getLong() == MODULE;
  }

  public static boolean isSpirv(byte[] bytes) {
    int first = bytes.length < Integer.BYTES ? 0 : ByteBuffer.wrap(bytes).getInt();
    return first == SPIRV || Integer.reverseBytes(first) == SPIRV;
  }
}
