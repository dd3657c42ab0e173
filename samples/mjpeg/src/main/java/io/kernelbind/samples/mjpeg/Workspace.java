package io.kernelbind.samples.mjpeg;

import java.nio.ByteBuffer;

/** The memory that takes one frame from pixels to a JPEG. For one thread at a time. */
public interface Workspace extends AutoCloseable {
  /** Returns the place for the next frame's pixels. */
  ByteBuffer pixels();

  /** Encodes those pixels. The result is good until the next frame is encoded. */
  ByteBuffer encode(Dct dct);

  @Override
  default void close() {}
}
