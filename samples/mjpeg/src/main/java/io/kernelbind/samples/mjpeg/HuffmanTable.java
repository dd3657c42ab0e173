package io.kernelbind.samples.mjpeg;

import javax.imageio.plugins.jpeg.JPEGHuffmanTable;

/** One of the four standard Huffman tables, which every M-JPEG player knows. */
final class HuffmanTable {
  static final HuffmanTable LUMA_DC = new HuffmanTable(0x00, JPEGHuffmanTable.StdDCLuminance);
  static final HuffmanTable LUMA_AC = new HuffmanTable(0x10, JPEGHuffmanTable.StdACLuminance);
  static final HuffmanTable CHROMA_DC = new HuffmanTable(0x01, JPEGHuffmanTable.StdDCChrominance);
  static final HuffmanTable CHROMA_AC = new HuffmanTable(0x11, JPEGHuffmanTable.StdACChrominance);

  /** For each symbol, its code above its length in the low byte. */
  final int[] codes = new int[256];

  /** The table as a JPEG's header gives it. */
  final byte[] definition;

  private HuffmanTable(int id, JPEGHuffmanTable table) {
    short[] counts = table.getLengths();
    short[] symbols = table.getValues();
    definition = new byte[17 + symbols.length];
    definition[0] = (byte) id;
    int code = 0;
    int next = 0;
    for (int length = 1; length <= counts.length; length++, code <<= 1) {
      definition[length] = (byte) counts[length - 1];
      for (int i = 0; i < counts[length - 1]; i++, next++, code++) {
        definition[17 + next] = (byte) symbols[next];
        codes[symbols[next]] = code << 8 | length;
      }
    }
  }
}
