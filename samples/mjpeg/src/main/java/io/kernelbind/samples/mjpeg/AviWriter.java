package io.kernelbind.samples.mjpeg;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes JPEG frames as an AVI. The first gigabyte is a classic AVI with its index. Longer clips go
 * on in OpenDML segments, each with an index of its own. For one thread.
 */
public final class AviWriter implements Closeable {
  private static final long SEGMENT_BYTES = 1L << 30;
  private static final int MOST_SEGMENTS = 1024;
  private static final int HAS_INDEX = 0x10;
  private static final int KEY_FRAME = 0x10;
  private static final String FRAME = "00dc";

  private final FileChannel file;
  private final Format format;
  private final long segmentBytes;
  private final List<Index> indexes = new ArrayList<>();
  private final List<Chunk> chunks = new ArrayList<>();

  /** Where the open segment starts, and where the name of its list of frames is. */
  private long segment;

  private long movie;
  private long position;
  private int frames;
  private int largest;

  /** Starts a file, or starts it again. */
  public AviWriter(Path path, Format format) throws IOException {
    this(path, format, SEGMENT_BYTES);
  }

  AviWriter(Path path, Format format, long segmentBytes) throws IOException {
    this.file =
        FileChannel.open(
            path,
            StandardOpenOption.WRITE,
            StandardOpenOption.CREATE,
            StandardOpenOption.TRUNCATE_EXISTING);
    this.format = format;
    this.segmentBytes = segmentBytes;
  }

  /** Adds a frame. */
  public void write(ByteBuffer jpeg) throws IOException {
    int size = jpeg.remaining();
    if (frames > 0 && position + size - segment > segmentBytes) {
      endSegment();
    }
    if (chunks.isEmpty()) {
      startSegment();
    }
    chunks.add(new Chunk((int) (position - movie), size));
    append(new Riff().name(FRAME).ints(size).bytes(), jpeg, ByteBuffer.allocate(size % 2));
    frames++;
    largest = Math.max(largest, size);
  }

  /** Completes the file after its last frame, and returns the number of frames. */
  public int finish() throws IOException {
    endSegment();
    overwrite(12, header());
    return frames;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void startSegment() throws IOException {
    if (indexes.size() == MOST_SEGMENTS) {
      throw new IOException("the AVI is full after " + frames + " frames");
    }
    segment = position;
    append(new Riff().name("RIFF").ints(0).name(segment == 0 ? "AVI " : "AVIX").bytes());
    if (segment == 0) {
      append(header());
    }
    append(new Riff().name("LIST").ints(0).name("movi").bytes());
    movie = position - 4;
  }

  private void endSegment() throws IOException {
    var index = new Riff().open("ix00").shorts(2, 0x0100).ints(chunks.size()).name(FRAME);
    index.offset(movie).ints(0);
    chunks.forEach(chunk -> index.ints(chunk.offset() + 8, chunk.size()));
    ByteBuffer bytes = index.close().bytes();
    indexes.add(new Index(position, bytes.remaining(), chunks.size()));
    append(bytes);
    overwrite(movie - 4, new Riff().ints((int) (position - movie)).bytes());

    if (segment == 0) {
      var classic = new Riff().open("idx1");
      chunks.forEach(chunk -> classic.name(FRAME).ints(KEY_FRAME, chunk.offset(), chunk.size()));
      append(classic.close().bytes());
    }
    overwrite(segment + 4, new Riff().ints((int) (position - segment - 8)).bytes());
    chunks.clear();
  }

  /** Returns the header list, whose size is the same before and after the frames. */
  private ByteBuffer header() {
    int width = format.width();
    int height = format.height();
    Format.Ratio rate = format.rate();
    double fps = (double) rate.over() / rate.under();
    int classicFrames = indexes.isEmpty() ? 0 : indexes.get(0).frames();

    var out = new Riff().open("LIST").name("hdrl");
    out.open("avih").ints((int) (1e6 / fps), (int) (largest * fps), 0, HAS_INDEX, classicFrames);
    out.ints(0, 1, largest, width, height, 0, 0, 0, 0).close();

    out.open("LIST").name("strl");
    out.open("strh").name("vids").name("MJPG").ints(0, 0, 0, rate.under(), rate.over(), 0, frames);
    out.ints(largest, -1, 0).shorts(0, 0, width, height).close();
    out.open("strf").ints(40, width, height).shorts(1, 24).name("MJPG");
    out.ints(3 * width * height, 0, 0, 0, 0).close();
    out.open("indx").shorts(4, 0).ints(indexes.size()).name(FRAME).ints(0, 0, 0);
    indexes.forEach(index -> out.offset(index.position()).ints(index.size(), index.frames()));
    out.ints(new int[4 * (MOST_SEGMENTS - indexes.size())]).close();
    out.close();

    out.open("LIST").name("odml").open("dmlh").ints(frames).ints(new int[61]).close().close();
    return out.close().bytes();
  }

  private void append(ByteBuffer... parts) throws IOException {
    for (ByteBuffer part : parts) {
      while (part.hasRemaining()) {
        position += file.write(parts);
      }
    }
  }

  private void overwrite(long at, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes, at + bytes.position());
    }
  }

  /** A frame, by its distance from {@link #movie}. */
  private record Chunk(int offset, int size) {}

  /** The index of a finished segment. */
  private record Index(long position, int size, int frames) {}
}
