package io.kernelbind.samples.mjpeg;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** All that a baseline 4:2:0 JPEG holds before its coded blocks. */
final class JpegHeader {
  /** A block's coefficients in the order of coding: to and fro along the diagonals. */
  static final int[] ZIGZAG =
      IntStream.range(0, 64)
          .boxed()
          .sorted(
              Comparator.<Integer>comparingInt(i -> i / 8 + i % 8)
                  .thenComparingInt(i -> (i / 8 + i % 8) % 2 == 0 ? -i : i))
          .mapToInt(i -> i)
          .toArray();

  private JpegHeader() {}

  static byte[] of(Format format, Quantisation quantisation) {
    ByteBuffer out = ByteBuffer.allocate(1024).putShort((short) 0xFFD8);

    Format.Ratio aspect = inShorts(format.aspect());
    segment(out, 0xE0, 14).put(new byte[] {'J', 'F', 'I', 'F', 0, 1, 2, 0});
    out.putShort((short) aspect.over()).putShort((short) aspect.under()).putShort((short) 0);

    for (int table = 0; table < 2; table++) {
      segment(out, 0xDB, 65).put((byte) table);
      for (int index : ZIGZAG) {
        out.put((byte) quantisation.steps[64 * table + index]);
      }
    }

    segment(out, 0xC0, 15).put((byte) 8);
    out.putShort((short) format.height()).putShort((short) format.width());
    out.put(new byte[] {3, 1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1}); // id, sampling, steps

    for (HuffmanTable table :
        List.of(
            HuffmanTable.LUMA_DC,
            HuffmanTable.LUMA_AC,
            HuffmanTable.CHROMA_DC,
            HuffmanTable.CHROMA_AC)) {
      segment(out, 0xC4, table.definition.length).put(table.definition);
    }

    segment(out, 0xDA, 10).put(new byte[] {3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0}); // id, codes
    return Arrays.copyOf(out.array(), out.position());
  }

  private static ByteBuffer segment(ByteBuffer out, int marker, int length) {
    return out.putShort((short) (0xFF00 | marker)).putShort((short) (length + 2));
  }

  private static Format.Ratio inShorts(Format.Ratio ratio) {
    int divisor = 1 + (Math.max(ratio.over(), ratio.under()) >> 16);
    return new Format.Ratio(
        Math.max(1, ratio.over() / divisor), Math.max(1, ratio.under() / divisor));
  }
}
