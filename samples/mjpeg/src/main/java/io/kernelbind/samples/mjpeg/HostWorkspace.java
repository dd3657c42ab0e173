package io.kernelbind.samples.mjpeg;

import io.kernelbind.Device;
import io.kernelbind.HostArray;
import java.nio.ByteBuffer;

/**
 * Encodes from page-locked host arrays: the fastest way. A frame is read straight into them and
 * Huffman-coded straight out of them, so the only copies are the bus's own.
 */
final class HostWorkspace implements Workspace {
  private final Format format;
  private final Quantisation quantisation;
  private final JpegWriter writer;
  private final HostArray<byte[]> pixels;
  private final HostArray<short[]> coefficients;
  private final HostArray<long[]> nonzero;

  HostWorkspace(Device device, Format format, int quality) {
    this.format = format;
    this.quantisation = new Quantisation(quality);
    this.writer = new JpegWriter(format, quantisation);
    pixels = device.allocateHost(byte[].class, format.frameBytes());
    try {
      coefficients = device.allocateHost(short[].class, 64L * format.blocks());
      try {
        nonzero = device.allocateHost(long[].class, format.blocks());
      } catch (RuntimeException e) {
        coefficients.close();
        throw e;
      }
    } catch (RuntimeException e) {
      pixels.close();
      throw e;
    }
  }

  @Override
  public ByteBuffer pixels() {
    return pixels.bytes();
  }

  @Override
  public ByteBuffer encode(Dct dct) {
    if (format.layout() == Format.Layout.BGR) {
      dct.bgr(
          format.range(),
          pixels,
          format.width(),
          format.height(),
          quantisation.scales,
          coefficients,
          nonzero);
    } else {
      dct.planar(
          format.range(),
          pixels,
          format.width(),
          format.height(),
          format.chromaWidth(),
          format.chromaHeight(),
          format.limited() ? 1 : 0,
          quantisation.scales,
          coefficients,
          nonzero);
    }
    return writer.write(coefficients.bytes().asShortBuffer(), nonzero.bytes().asLongBuffer());
  }

  @Override
  public void close() {
    pixels.close();
    coefficients.close();
    nonzero.close();
  }
}
