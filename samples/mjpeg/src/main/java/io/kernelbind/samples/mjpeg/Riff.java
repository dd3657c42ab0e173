package io.kernelbind.samples.mjpeg;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;

/** Builds nested RIFF chunks in memory. */
final class Riff {
  private final Deque<Integer> starts = new ArrayDeque<>();
  private ByteBuffer out = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);

  /** Starts a chunk, whose size {@link #close()} fills in. */
  Riff open(String name) {
    name(name).ints(0);
    starts.push(out.position());
    return this;
  }

  Riff close() {
    int start = starts.pop();
    out.putInt(start - 4, out.position() - start);
    return this;
  }

  Riff name(String fourLetters) {
    room().put(fourLetters.getBytes(StandardCharsets.US_ASCII));
    return this;
  }

  Riff shorts(int... values) {
    for (int value : values) {
      room().putShort((short) value);
    }
    return this;
  }

  Riff ints(int... values) {
    for (int value : values) {
      room().putInt(value);
    }
    return this;
  }

  Riff offset(long value) {
    room().putLong(value);
    return this;
  }

  ByteBuffer bytes() {
    return out.flip();
  }

  private ByteBuffer room() {
    if (out.remaining() < Long.BYTES) {
      out = ByteBuffer.allocate(2 * out.capacity()).order(out.order()).put(out.flip());
    }
    return out;
  }
}
