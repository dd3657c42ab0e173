package io.kernelbind.samples.mjpeg;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Encodes from fresh Java arrays: the simplest way, and one that any device can serve. */
public final class JavaWorkspace implements Workspace {
  private final Format format;
  private final Quantisation quantisation;
  private final JpegWriter writer;
  private byte[] pixels = new byte[0];

  /** Makes a workspace for a quality from 1 to 100. */
  public JavaWorkspace(Format format, int quality) {
    this.format = format;
    this.quantisation = new Quantisation(quality);
    this.writer = new JpegWriter(format, quantisation);
  }

  @Override
  public ByteBuffer pixels() {
    pixels = new byte[format.frameBytes()];
    return ByteBuffer.wrap(pixels);
  }

  @Override
  public ByteBuffer encode(Dct dct) {
    short[] coefficients = new short[64 * format.blocks()];
    long[] nonzero = new long[format.blocks()];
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
    return writer.write(ShortBuffer.wrap(coefficients), LongBuffer.wrap(nonzero));
  }
}
