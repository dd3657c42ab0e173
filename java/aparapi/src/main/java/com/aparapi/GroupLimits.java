package com.aparapi;

import com.aparapi.device.Device;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How large a work group may be, in all and along each of three dimensions. */
record GroupLimits(int total, int[] along) {
  private static final GroupLimits WITHOUT_DEVICE =
      new GroupLimits(
          Range.MAX_GROUP_SIZE,
          new int[] {Range.MAX_GROUP_SIZE, Range.MAX_GROUP_SIZE, Range.MAX_GROUP_SIZE});

  static GroupLimits of(@Nullable Device device) {
    return device == null
        ? WITHOUT_DEVICE
        : new GroupLimits(device.getMaxWorkGroupSize(), device.getMaxWorkItemSize());
  }

  boolean allow(int[] global, int[] local) {
    long items = 1;
    for (int d = 0; d < 3; d++) {
      items *= local[d];
      if (local[d] < 1 || local[d] > along[d] || items > total) {
        return false;
      }
      if (global[d] < 0 || global[d] % local[d] != 0) {
        return false;
      }
    }
    return true;
  }

  /** The dividing group with the most items; then the smallest sum; then the narrowest. */
  int[] largestGroup(int[] global) {
    int[] heights = divisors(global, 1);
    int[] depths = divisors(global, 2);
    int[] best = {1, 1, 1};
    long bestItems = 1;
    for (int x : divisors(global, 0)) {
      for (int y : heights) {
        for (int z : depths) {
          long items = (long) x * y * z;
          if (items > total) {
            break;
          }
          if (items > bestItems
              || (items == bestItems && x + y + z < best[0] + best[1] + best[2])) {
            best = new int[] {x, y, z};
            bestItems = items;
          }
        }
      }
    }
    return best;
  }

  /** In rising order. An empty dimension has none, which leaves the group at one item. */
  private int[] divisors(int[] global, int dimension) {
    int size = global[dimension];
    int limit = Math.min(size, Math.min(total, along[dimension]));
    int[] found = new int[Math.max(limit, 0)];
    int count = 0;
    for (int candidate = 1; candidate <= limit; candidate++) {
      if (size % candidate == 0) {
        found[count++] = candidate;
      }
    }
    return Arrays.copyOf(found, count);
  }
}
