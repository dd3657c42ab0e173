package io.kernelbind;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The Java memory that one job uses, numbered, and kept reachable until the job has ended. */
final class Slots {
  static final class Slot {
    final int index;
    final Region region;

    /** What the native library reaches: the array itself, or a copy. */
    private final Object carrier;

    /** Whether a kernel has been given it. */
    boolean used;

    boolean written;

    private Slot(int index, Region region, Object carrier) {
      this.index = index;
      this.region = region;
      this.carrier = carrier;
    }

    void deliver() {
      if (written && region.path == Region.Path.COPY && region.contents != null) {
        region.contents.copyFrom(carrier);
      }
    }
  }

  private final List<Slot> slots = new ArrayList<>(4);
  private @Nullable Object[] objects = new Object[4];

  /** With {@code read}, a region that goes through a copy is copied now. */
  Slot add(Region region, boolean read) {
    Object carrier =
        switch (region.path) {
          case ARRAY -> region.base;
          case COPY -> read ? region.copy() : region.element.newArray(region.bytes);
          case ADDRESS, RESIDENT -> region;
        };
    var slot = new Slot(slots.size(), region, carrier);
    if (slot.index == objects.length) {
      objects = Arrays.copyOf(objects, 2 * slot.index);
    }
    objects[slot.index] = carrier;
    slots.add(slot);
    return slot;
  }

  List<Slot> all() {
    return slots;
  }

  /** Gives up the slots from {@code size} on. */
  void truncate(int size) {
    Arrays.fill(objects, size, slots.size(), null);
    slots.subList(size, slots.size()).clear();
  }

  @Nullable Object[] objects() {
    return objects;
  }

  /**
   * Has the copies that the job wrote brought back, and converts them. The result passes them on,
   * and cannot be refused.
   */
  List<Runnable> prepareDelivery(IntConsumer bringBack) {
    var deliveries = new ArrayList<Runnable>();
    for (Slot slot : slots) {
      if (slot.written && slot.region.path == Region.Path.COPY && slot.region.contents != null) {
        bringBack.accept(slot.index);
        deliveries.add(slot.region.contents.prepareCopyFrom(slot.carrier));
      }
    }
    return deliveries;
  }

  /** Passes on what the job wrote to copies, for the slots from {@code first} on. */
  void deliver(int first) {
    for (int index = first; index < slots.size(); index++) {
      slots.get(index).deliver();
    }
  }
}
