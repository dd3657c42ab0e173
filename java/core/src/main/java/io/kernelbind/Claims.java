package io.kernelbind;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one batch has been given. The device has a copy of each slot until the batch
 * ends, so no other way to the same bytes may be used beside it if either side is written.
 */
final class Claims {
  private final IdentityHashMap<Object, List<Slots.Slot>> byBase = new IdentityHashMap<>();

  /** Host arrays, which their views reach too. */
  private final IdentityHashMap<Object, List<HostUse>> hostUses = new IdentityHashMap<>();

  private record HostUse(Region region, boolean written) {}

  void add(Slots.Slot slot) {
    byBase.computeIfAbsent(slot.region.base, base -> new ArrayList<>(1)).add(slot);
  }

  void remove(Slots.Slot slot) {
    List<Slots.Slot> slots = byBase.get(slot.region.base);
    if (slots != null) {
      slots.remove(slot);
    }
  }

  /** Notes a use of a device array or image. */
  void addResident(Region region, boolean written) {
    if (region.base instanceof Allocation allocation && allocation.onHost) {
      List<HostUse> uses = hostUses.computeIfAbsent(allocation, base -> new ArrayList<>(1));
      if (uses.stream().noneMatch(use -> use.written == written && use.region.isSameAs(region))) {
        uses.add(new HostUse(region, written));
      }
    }
  }

  /** The slot that can stand for the region. */
  Slots.@Nullable Slot same(Region region, boolean written) {
    for (Slots.Slot slot : neighbours(region)) {
      if (slot.region.isSameAs(region) && !(written && slot.region.isReadOnly())) {
        return slot;
      }
    }
    return null;
  }

  /** Whether the region is at odds with anything but {@code own}. */
  boolean conflict(Region region, boolean written, Slots.@Nullable Slot own) {
    for (Slots.Slot slot : neighbours(region)) {
      if (slot != own && (written || slot.written) && slot.region.overlaps(region)) {
        return true;
      }
    }
    return region.base == Region.OFF_HEAP
        && hostUses.values().stream()
            .flatMap(List::stream)
            .anyMatch(use -> (written || use.written) && use.region.overlaps(region));
  }

  List<Slots.Slot> conflicting(Region region, boolean written) {
    return neighbours(region).stream()
        .filter(slot -> (written || slot.written) && slot.region.overlaps(region))
        .toList();
  }

  private List<Slots.Slot> neighbours(Region region) {
    List<Slots.Slot> slots = byBase.get(region.address() == 0 ? region.base : Region.OFF_HEAP);
    if (slots == null) {
      return List.of();
    }
    // The addresses of an arena that has been closed may be other memory's by now.
    slots.removeIf(slot -> slot.region.overlaps(region) && !slot.region.isOpen());
    return slots;
  }
}
