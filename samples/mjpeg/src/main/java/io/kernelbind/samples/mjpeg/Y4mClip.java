package io.kernelbind.samples.mjpeg;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Raw video in the YUV4MPEG2 format. A file's frames load in parallel, and a pipe's in turn. */
final class Y4mClip implements Clip {
  private static final int LONGEST_LINE = 4096;
  private static final String FRAME = "FRAME";

  private final String name;
  private final ReadableByteChannel in;
  private final @Nullable FileChannel file;
  private final Format format;
  private final long length;
  private long frames;

  /** Reads the header. {@code file} is {@code in} if that can seek. */
  Y4mClip(String name, ReadableByteChannel in, @Nullable FileChannel file) throws IOException {
    this.name = name;
    this.in = in;
    this.file = file;
    format = Y4mHeader.parse(name, line(in, 1));
    long stride = FRAME.length() + 1L + format.frameBytes();
    length = file == null ? 0 : (file.size() - file.position()) / stride;
  }

  static Y4mClip open(Path path) throws IOException {
    FileChannel in = FileChannel.open(path);
    try {
      return new Y4mClip(path.toString(), in, Files.isRegularFile(path) ? in : null);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  @Override
  public Format format() {
    return format;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public @Nullable Load next(Supplier<ByteBuffer> target) throws IOException {
    long frame = frames + 1;
    if (!startFrame(name, in, frame)) {
      return null;
    }
    frames = frame;
    FileChannel file = this.file;
    if (file == null) {
      if (!fill(in, target.get())) {
        throw truncated(name, frame);
      }
      return () -> {};
    }
    long start = file.position();
    file.position(start + format.frameBytes());
    return () -> {
      ByteBuffer pixels = target.get();
      while (pixels.hasRemaining()) {
        if (file.read(pixels, start + pixels.position()) < 0) {
          throw truncated(name, frame);
        }
      }
    };
  }

  /** Fails unless the file holds whole frames of that size, whatever is in them. */
  static void checkWhole(Path path, long frameBytes) throws IOException {
    try (FileChannel in = FileChannel.open(path)) {
      line(in, 1);
      for (long frame = 1; startFrame(path.toString(), in, frame); frame++) {
        if (in.size() - in.position() < frameBytes) {
          throw truncated(path.toString(), frame);
        }
        in.position(in.position() + frameBytes);
      }
    }
  }

  /** Reads the line before a frame's pixels, or returns false at the clip's end. */
  private static boolean startFrame(String name, ReadableByteChannel in, long frame)
      throws IOException {
    String line = line(in, FRAME.length() + 1);
    if (line.isEmpty()) {
      if (frame == 1) {
        throw new IOException(name + " has no frames");
      }
      return false;
    }
    if (!line.endsWith("\n") && line.length() < LONGEST_LINE) {
      throw truncated(name, frame);
    }
    if (!line.startsWith(FRAME) || !line.endsWith("\n")) {
      throw new IOException(name + " is damaged: frame " + frame + " does not start with FRAME");
    }
    return true;
  }

  private static IOException truncated(String name, long frame) {
    return new IOException(name + " is truncated: it ends inside frame " + frame);
  }

  /** Reads up to a newline, which it keeps, and never past it: a line has {@code least} bytes. */
  private static String line(ReadableByteChannel in, int least) throws IOException {
    ByteBuffer line = ByteBuffer.allocate(LONGEST_LINE).limit(least);
    while (fill(in, line) && line.get(line.limit() - 1) != '\n' && line.limit() < LONGEST_LINE) {
      line.limit(line.limit() + 1);
    }
    return StandardCharsets.ISO_8859_1.decode(line.flip()).toString();
  }

  private static boolean fill(ReadableByteChannel in, ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      if (in.read(buffer) < 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
