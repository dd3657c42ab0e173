package io.kernelbind.samples.mjpeg;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads an AVI back, and insists that every chunk fits its parent exactly. */
final class Avi {
  private Avi() {}

  static List<byte[]> frames(Path file) throws IOException {
    var frames = new ArrayList<byte[]>();
    walk(ByteBuffer.wrap(Files.readAllBytes(file)), frames);
    return frames;
  }

  private static void walk(ByteBuffer chunks, List<byte[]> frames) {
    chunks.order(ByteOrder.LITTLE_ENDIAN);
    while (chunks.hasRemaining()) {
      byte[] name = new byte[4];
      int size = chunks.get(name).getInt();
      assertThat(size + size % 2).isBetween(0, chunks.remaining());
      switch (new String(name, US_ASCII)) {
        case "RIFF", "LIST" -> walk(chunks.slice(chunks.position() + 4, size - 4), frames);
        case "00dc" -> {
          byte[] frame = new byte[size];
          chunks.get(chunks.position(), frame);
          frames.add(frame);
        }
        default -> {}
      }
      chunks.position(chunks.position() + size + size % 2);
    }
  }
}
