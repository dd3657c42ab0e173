package io.kernelbind.samples.volume;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.util.SplittableRandom;

/** A file of planes, each of rows of little-endian 16-bit voxels. */
record Stack(FileChannel file, int width, int height, int depth) {
  long planeBytes() {
    return 2L * width * height;
  }

  ShortBuffer map(FileChannel.MapMode mode, int from, int to) throws IOException {
    return file.map(mode, from * planeBytes(), (to - from) * planeBytes())
        .order(ByteOrder.LITTLE_ENDIAN)
        .asShortBuffer();
  }

  /** Fills the stack with a ball in noise. */
  void draw() throws IOException {
    var noise = new SplittableRandom(1);
    ByteBuffer plane = ByteBuffer.allocate((int) planeBytes()).order(ByteOrder.LITTLE_ENDIAN);
    for (int z = 0; z < depth; z++) {
      for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
          double squared = fromMiddle(x, width) + fromMiddle(y, height) + fromMiddle(z, depth);
          plane.putShort((short) ((squared < 0.12 ? 20_000 : 0) + noise.nextInt(45_000)));
        }
      }
      for (plane.flip(); plane.hasRemaining(); ) {
        file.write(plane);
      }
      plane.clear();
    }
  }

  private static double fromMiddle(int at, int size) {
    return Math.pow((at + 0.5) / size - 0.5, 2);
  }

  /** Draws the middle plane into a picture, from column {@code left} on. */
  void showMiddle(BufferedImage picture, int left) throws IOException {
    ShortBuffer plane = map(FileChannel.MapMode.READ_ONLY, depth / 2, depth / 2 + 1);
    for (int i = 0; i < plane.limit(); i++) {
      picture.setRGB(left + i % width, i / width, (plane.get(i) >> 8 & 255) * 0x010101);
    }
  }
}
