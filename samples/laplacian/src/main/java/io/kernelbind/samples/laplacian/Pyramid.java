package io.kernelbind.samples.laplacian;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import java.util.ArrayList;
import java.util.List;

/** Planes of zeros on a device, each half as wide and high as the last, down to one pixel. */
final class Pyramid implements AutoCloseable {
  record Level(DeviceArray<float[]> plane, int width, int height) {
    Range range() {
      return FilterKernels.over(width, height);
    }
  }

  private final List<Level> levels = new ArrayList<>();

  Pyramid(Device device, int width, int height) {
    try {
      while (true) {
        levels.add(new Level(device.allocate(float[].class, (long) width * height), width, height));
        if (width == 1 && height == 1) {
          break;
        }
        width = (width + 1) / 2;
        height = (height + 1) / 2;
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns the index of the coarsest level. The finest is 0. */
  int top() {
    return levels.size() - 1;
  }

  Level level(int index) {
    return levels.get(index);
  }

  DeviceArray<float[]> plane(int index) {
    return level(index).plane();
  }

  @Override
  public void close() {
    levels.forEach(level -> level.plane().dispose());
  }
}
