package io.kernelbind.samples.mjpeg;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A source of frames, which one thread steps through. */
public interface Clip extends Closeable {
  /** Returns what the frames have in common. */
  Format format();

  /** Returns the likely number of frames, or 0 if that is not known. */
  long length();

  /**
   * Steps to the next frame, or returns null at the end. The frame's pixels go to the buffer that
   * {@code target} gives, and are there once the load has finished.
   */
  @Nullable Load next(Supplier<ByteBuffer> target) throws IOException;

  @Override
  default void close() throws IOException {}

  /** The part of loading a frame that any thread can do, beside the loading of others. */
  @FunctionalInterface
  interface Load {
    /** Does that part, while the clip is open. */
    void finish() throws IOException;
  }
}
