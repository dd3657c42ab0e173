package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Place;
import io.kernelbind.internal.jni.Protocol.RegionRef;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.memory.Identities;
import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Java memory that one job uses, numbered, and kept reachable until the job has ended. */
final class JavaMemory {
  /** One region, of which the device has one copy. */
  static final class Item {
    final int slot;
    final Region region;

    /** What the native library reaches: the array itself, or a copy. */
    private final Object reached;

    boolean uploaded;
    boolean written;

    private Item(int slot, Region region, Object reached) {
      this.slot = slot;
      this.region = region;
      this.reached = reached;
    }

    RegionRef describe(DeviceContext device, CommandOptions options) {
      Protocol.Element element = region.element.encoded;
      Place place =
          switch (region.path) {
            case ARRAY ->
                new Place.Managed(
                    slot,
                    element,
                    region.start,
                    region.isWholeArray(),
                    Identities.visit(region, device, options),
                    false);
            case COPY -> new Place.Managed(slot, element, 0, true, 0, false);
            case INDIRECT -> new Place.Managed(slot, element, 0, true, 0, true);
            case ADDRESS, DEVICE -> new Place.Native(region.start);
          };
      return new RegionRef(place, region.bytes);
    }

    /** Whether its results reach the user's memory only through {@link #prepareDelivery}. */
    boolean needsDelivery() {
      return written && region.path == Region.Path.COPY;
    }

    Runnable prepareDelivery() {
      return needsDelivery() ? region.prepareCopyFrom(reached) : () -> {};
    }
  }

  final List<Item> items = new ArrayList<>(4);
  private @Nullable Object[] arrays = new Object[4];

  /** With {@code read}, a region that goes through a copy is copied now. */
  Item add(Region region, boolean read) {
    Object reached =
        switch (region.path) {
          case ARRAY -> region.base;
          case COPY -> read ? region.copy() : region.element.newArray(region.bytes);
          case INDIRECT, ADDRESS, DEVICE -> region;
        };
    var item = new Item(items.size(), region, reached);
    if (item.slot == arrays.length) {
      arrays = Arrays.copyOf(arrays, 2 * item.slot);
    }
    arrays[item.slot] = reached;
    items.add(item);
    return item;
  }

  /** Gives up the items from {@code size} on. */
  void truncate(int size) {
    Arrays.fill(arrays, size, items.size(), null);
    items.subList(size, items.size()).clear();
  }

  /** By slot, for the native library. */
  @Nullable Object[] arrays() {
    return arrays;
  }
}
