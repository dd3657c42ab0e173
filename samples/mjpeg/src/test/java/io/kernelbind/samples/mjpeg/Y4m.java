package io.kernelbind.samples.mjpeg;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;

/** Makes clips of smooth waves, whose samples are known at any point. */
final class Y4m {
  private Y4m() {}

  /** Returns Y, Cb or Cr in the full range. */
  static double sample(int frame, int plane, double x, double y) {
    double pace = plane == 0 ? 0.3 : 0.04;
    return 128 + (plane == 0 ? 70 : 25) * Math.sin(pace * (x + 0.6 * y) + frame + 2 * plane);
  }

  static byte[] clip(int width, int height, String colours, boolean limited, int frames) {
    var out = new ByteArrayOutputStream();
    String range = limited ? "" : " XCOLORRANGE=FULL";
    String header = "YUV4MPEG2 W" + width + " H" + height + " F30000:1001 C" + colours + range;
    out.writeBytes((header + "\n").getBytes(US_ASCII));
    for (int frame = 0; frame < frames; frame++) {
      out.writeBytes((frame % 2 == 0 ? "FRAME\n" : "FRAME Ip\n").getBytes(US_ASCII));
      for (int plane = 0; plane < (colours.equals("mono") ? 1 : 3); plane++) {
        int across = plane > 0 && !colours.equals("444") ? 2 : 1;
        int down = plane > 0 && colours.startsWith("420") ? 2 : 1;
        for (int y = 0; y < height; y += down) {
          for (int x = 0; x < width; x += across) {
            double full = sample(frame, plane, x + (across - 1) / 2.0, y + (down - 1) / 2.0);
            double narrow = plane == 0 ? 16 + full * 219 / 255 : 128 + (full - 128) * 224 / 255;
            out.write((int) Math.round(limited ? narrow : full));
          }
        }
      }
    }
    return out.toByteArray();
  }
}
