package com.aparapi;

import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelPreferences;
import com.aparapi.internal.util.Warnings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses one kernel's device, from its range, its modes and the preferences. Thread-safe. */
final class Modes {
  private static final List<EXECUTION_MODE> CONFIGURED = parse(Config.executionMode);

  /** The first is the current one. The list is replaced, and never changed. */
  private List<EXECUTION_MODE> modes = CONFIGURED;

  /** That of the latest range. */
  private @Nullable Device asked;

  private static List<EXECUTION_MODE> parse(@Nullable String names) {
    var found = new ArrayList<EXECUTION_MODE>();
    for (String name : names == null ? new String[0] : names.split(",", -1)) {
      try {
        found.add(EXECUTION_MODE.valueOf(name.strip().toUpperCase(Locale.ROOT)));
      } catch (IllegalArgumentException e) {
        Warnings.once(
            Modes.class,
            "com.aparapi.executionMode names '%s', which is none of %s."
                .formatted(name, Arrays.toString(EXECUTION_MODE.values())));
      }
    }
    return found.isEmpty() ? List.of(EXECUTION_MODE.AUTO) : List.copyOf(found);
  }

  synchronized Modes copy() {
    var copy = new Modes();
    copy.modes = modes;
    return copy;
  }

  synchronized EXECUTION_MODE current() {
    return modes.get(0);
  }

  synchronized void setCurrent(EXECUTION_MODE mode) {
    var changed = new ArrayList<>(modes);
    changed.set(0, Objects.requireNonNull(mode, "mode"));
    modes = changed;
    asked = null;
  }

  synchronized void setOnly(EXECUTION_MODE mode) {
    modes = List.of(mode);
    asked = null;
  }

  synchronized void add(List<EXECUTION_MODE> more) {
    var changed = new ArrayList<>(modes);
    if (!more.isEmpty()) {
      changed.remove(EXECUTION_MODE.AUTO);
    }
    changed.addAll(more);
    modes = changed.stream().distinct().toList();
    asked = null;
  }

  synchronized boolean hasNext() {
    return modes.size() > 1;
  }

  synchronized void tryNext() {
    modes = hasNext() ? modes.subList(1, modes.size()) : modes;
  }

  synchronized void ask(@Nullable Device device) {
    asked = device;
  }

  /** Passes over each mode that has no device left for this kernel. */
  synchronized Device choose(Kernel kernel) {
    KernelPreferences preferences = KernelManager.instance().getPreferences(kernel);
    if (asked != null && preferences.canRun(kernel, asked)) {
      return asked;
    }
    if (asked instanceof JavaDevice) {
      return JavaDevice.THREAD_POOL; // The kernel has no algorithm of its own.
    }
    while (current().isOpenCL()) {
      Device device = KernelManager.instance().bestDevice(Device.TYPE.valueOf(current().name()));
      if (device != null && preferences.canRun(kernel, device)) {
        return device;
      }
      if (device == null) {
        Warnings.once(
            kernel.getClass(),
            "%s asks for a %s, and there is none. It goes on in mode %s."
                .formatted(
                    kernel.getClass().getName(),
                    current(),
                    hasNext() ? modes.get(1) : EXECUTION_MODE.JTP));
      }
      modes = hasNext() ? modes.subList(1, modes.size()) : List.of(EXECUTION_MODE.JTP);
    }
    return switch (current()) {
      case JTP -> JavaDevice.THREAD_POOL;
      case SEQ -> JavaDevice.SEQUENTIAL;
      default ->
          Objects.requireNonNullElse(
              preferences.getPreferredDevice(kernel), JavaDevice.THREAD_POOL);
    };
  }
}
