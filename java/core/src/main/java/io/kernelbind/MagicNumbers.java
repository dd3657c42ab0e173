package io.kernelbind;

import java.nio.ByteBuffer;

/** Tells compiled code by its first bytes. */
final class MagicNumbers {
  static final long MODULE = 0x894B424D0D0A1A0AL;
  static final int SPIRV = 0x07230203;

  private MagicNumbers() {}

  static boolean isModule(byte[] bytes) {
    return bytes.length >= Long.BYTES && ByteBuffer.wrap(bytes).getLong() == MODULE;
  }

  static boolean isSpirv(byte[] bytes) {
    int first = bytes.length < Integer.BYTES ? 0 : ByteBuffer.wrap(bytes).getInt();
    return first == SPIRV || Integer.reverseBytes(first) == SPIRV;
  }
}
