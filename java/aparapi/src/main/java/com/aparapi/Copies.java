package com.aparapi;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Keeper;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The arrays that one kernel has on a device. It is used under the kernel's lock. */
final class Copies {
  private static final class Copy {
    final DeviceArray<Object> memory;

    /** Whether Java's array is to go up before the next use. */
    boolean isDue;

    /** Whether the device may have written what Java's array lacks. */
    boolean isAhead;

    /** Whether it was so before the latest pass that used it. */
    boolean wasAhead;

    long lastPass;
    long lastWrite;

    Copy(DeviceArray<Object> memory) {
      this.memory = memory;
    }
  }

  /** An array is equal only to itself, and these maps take no room until they are used. */
  private final Map<Object, Copy> copies = new HashMap<>();

  /** What each field held when it was last used. */
  private final Map<String, Object> fields = new HashMap<>();

  /** The arrays whose results a failure has taken before they came back, until they are put. */
  private final Map<Object, RuntimeException> lost = new HashMap<>();

  private long passes;
  private boolean haveFieldsChanged;

  /** Runs a pass on the copies, and then frees those whose arrays no field holds any longer. */
  void lend(Device device, Consumer<Keeper> pass) {
    passes++;
    pass.accept((array, field, isWritten) -> copyOf(device, array, field, isWritten));
    if (haveFieldsChanged) {
      haveFieldsChanged = false;
      copies.entrySet().removeIf(it -> closeIfLeft(it.getKey(), it.getValue()));
      lost.keySet().retainAll(fields.values());
    }
  }

  private @Nullable DeviceArray<?> copyOf(
      Device device, Object array, String field, boolean isWritten) {
    Copy copy = find(array);
    boolean hasMoved = !array.equals(fields.put(field, array));
    haveFieldsChanged |= hasMoved;
    if (copy == null) {
      Object flat = Rows.joined(array);
      if (Array.getLength(flat) == 0) {
        return null;
      }
      copy = new Copy(device.upload(flat));
      copies.put(array, copy);
    } else if (copy.isDue || (hasMoved && !copy.isAhead && copy.lastPass != passes)) {
      // An array that is new to a field goes up, unless that would undo what the device has done.
      copy.memory.write(Rows.joined(array));
      copy.isDue = false;
      copy.isAhead = false;
    }
    copy.wasAhead = copy.lastPass == passes ? copy.wasAhead : copy.isAhead;
    copy.isAhead |= isWritten;
    copy.lastPass = passes;
    copy.lastWrite = isWritten ? passes : copy.lastWrite;
    return copy.memory;
  }

  private void requireResults(Object array) {
    RuntimeException failure = lost.get(array);
    if (failure != null) {
      throw new IllegalStateException(
          "An execution has failed, and has taken with it the results in this "
              + array.getClass().getSimpleName()
              + " that no get had brought back; put the array to go on with what Java has",
          failure);
    }
  }

  /** Rows that have got another length are as good as new. */
  private @Nullable Copy find(Object array) {
    requireResults(array);
    Copy copy = copies.get(array);
    if (copy != null && copy.memory.length() != Rows.length(array)) {
      copy.memory.close();
      copies.remove(array);
      return null;
    }
    return copy;
  }

  /** Frees what the pass that has just failed may have written, or all if the device is lost. */
  void noteFailure(RuntimeException failure, boolean isDeviceLost) {
    for (Object array : List.copyOf(copies.keySet())) {
      Copy copy = Objects.requireNonNull(copies.get(array));
      if (isDeviceLost || copy.lastWrite == passes) {
        if (!copy.isDue && (copy.lastPass == passes ? copy.wasAhead : copy.isAhead)) {
          lost.put(array, failure);
        }
        copy.memory.close();
        copies.remove(array);
      }
    }
  }

  private boolean closeIfLeft(Object array, Copy copy) {
    boolean isLeft = copy.lastPass != passes && !fields.containsValue(array);
    if (isLeft) {
      copy.memory.close();
    }
    return isLeft;
  }

  void put(Object array) {
    lost.remove(array);
    Copy copy = copies.get(array);
    if (copy != null) {
      copy.isDue = true;
    }
  }

  void get(Object array) {
    Copy copy = find(array);
    if (copy == null || copy.isDue) {
      return;
    }
    if (array instanceof Object[]) {
      Rows.spread(copy.memory.read(), array);
    } else {
      copy.memory.read(array);
    }
    copy.isAhead = false;
  }

  /** Brings back all that the device may have written. */
  void getAll() {
    lost.keySet().forEach(this::requireResults);
    Map.copyOf(copies)
        .forEach(
            (array, copy) -> {
              if (copy.isAhead) {
                get(array);
              }
            });
  }

  /** Frees all the copies, and brings nothing back. */
  void close() {
    copies.values().forEach(copy -> copy.memory.close());
    copies.clear();
    fields.clear();
    lost.clear();
  }
}
