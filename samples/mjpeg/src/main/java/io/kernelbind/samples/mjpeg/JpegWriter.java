package io.kernelbind.samples.mjpeg;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/** Huffman-codes the kernels' output into JPEG files, one at a time. For one thread at a time. */
final class JpegWriter {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** More than 64 codes of 27 bits, and the 8 bytes that each write touches. */
  private static final int MOST_BYTES_OF_A_BLOCK = 256;

  private static final int END_OF_BLOCK = 0x00;

  private final byte[] header;
  private final int blocks;

  /** The coded blocks: {@code length} whole bytes, then the low {@code count} of {@code bits}. */
  private byte[] scan = new byte[1 << 16];

  private int length;
  private long bits;
  private int count;

  private byte[] file = new byte[0];

  JpegWriter(Format format, Quantisation quantisation) {
    header = JpegHeader.of(format, quantisation);
    blocks = format.blocks();
  }

  /** Returns a whole JPEG, in memory that the next call uses again. */
  ByteBuffer write(ShortBuffer coefficients, LongBuffer nonzero) {
    length = 0;
    count = 0;
    int[] previous = new int[3];
    for (int block = 0; block < blocks; block++) {
      if (scan.length - length < MOST_BYTES_OF_A_BLOCK) {
        scan = Arrays.copyOf(scan, scan.length + scan.length / 2);
      }
      int component = Math.max(0, block % 6 - 3);
      int dc = coefficients.get(64 * block);
      code(component == 0, dc - previous[component], coefficients, 64 * block, nonzero.get(block));
      previous[component] = dc;
    }
    if (count > 0) {
      scan[length++] |= (byte) (0xFF >>> count);
    }
    return assemble();
  }

  /**
   * Codes a block. This loop is most of the encoder's time, so it keeps its state in locals, visits
   * only the coefficients that are not zero, and stores eight bytes after each without a branch.
   */
  private void code(boolean luma, int dc, ShortBuffer coefficients, int first, long nonzero) {
    int[] codes = (luma ? HuffmanTable.LUMA_DC : HuffmanTable.CHROMA_DC).codes;
    int[] acCodes = (luma ? HuffmanTable.LUMA_AC : HuffmanTable.CHROMA_AC).codes;
    byte[] scan = this.scan;
    int length = this.length;
    long bits = this.bits;
    int count = this.count;

    long left = nonzero & ~1L;
    int place = 0;
    int zeros = 0;
    int value = dc;
    while (true) {
      int size = Integer.SIZE - Integer.numberOfLeadingZeros(Math.abs(value));
      int code = codes[zeros << 4 | size];
      int digits = (value + (value >> 31)) & ((1 << size) - 1);
      int width = (code & 0xFF) + size;
      bits = bits << width | (code >>> 8) << size | digits;
      count += width;
      LONGS.set(scan, length, bits << (Long.SIZE - count));
      length += count >>> 3;
      count &= 7;

      if (left == 0) {
        break;
      }
      codes = acCodes;
      int next = Long.numberOfTrailingZeros(left);
      if (next - place > 16) {
        zeros = 15; // and a sixteenth as the value
        value = 0;
        place += 16;
      } else {
        zeros = next - place - 1;
        value = coefficients.get(first + JpegHeader.ZIGZAG[next]);
        place = next;
        left &= left - 1;
      }
    }
    if (place < 63) {
      int code = acCodes[END_OF_BLOCK];
      bits = bits << (code & 0xFF) | code >>> 8;
      count += code & 0xFF;
      LONGS.set(scan, length, bits << (Long.SIZE - count));
      length += count >>> 3;
      count &= 7;
    }

    this.length = length;
    this.bits = bits;
    this.count = count;
  }

  /** Frames the scan, with a zero after each byte 0xFF so that none looks like a marker. */
  private ByteBuffer assemble() {
    int most = header.length + 2 * length + 2;
    if (file.length < most) {
      file = Arrays.copyOf(header, most + most / 4);
    }
    int end = header.length;
    for (int i = 0; i < length; ) {
      if (i + Long.BYTES <= length && !hasFullByte((long) LONGS.get(scan, i))) {
        LONGS.set(file, end, (long) LONGS.get(scan, i));
        i += Long.BYTES;
        end += Long.BYTES;
      } else {
        byte next = scan[i++];
        file[end++] = next;
        if (next == -1) {
          file[end++] = 0;
        }
      }
    }
    file[end++] = (byte) 0xFF;
    file[end++] = (byte) 0xD9;
    return ByteBuffer.wrap(file, 0, end);
  }

  private static boolean hasFullByte(long bytes) {
    return ((~bytes - 0x0101010101010101L) & bytes & 0x8080808080808080L) != 0;
  }
}
