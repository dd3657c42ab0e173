package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.GarbageCollector;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.NativeLibrary;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Task;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import io.kernelbind.internal.memory.Identities;
import io.kernelbind.internal.telemetry.Telemetry;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The devices that were found, and the rules for choosing among them.
 *
 * @param skipped why any library, platform or device was left out
 */
record Devices(List<DeviceContext> all, List<String> skipped) {
  private static final String WHAT_TO_INSTALL =
      "Install an OpenCL driver: your GPU vendor's, or PoCL for the CPU (on Debian and Ubuntu, apt"
          + " install pocl-opencl-icd ocl-icd-libopencl1).";

  private static final Comparator<DeviceContext> BEST_FIRST =
      Comparator.comparingInt(Devices::rank)
          .thenComparingInt(device -> (int) -device.info.computeUnits());

  private static volatile @Nullable Devices found;

  /**
   * The isolated device that looks for the others. It is kept for another try if it cannot start.
   */
  private static int scout;

  /** Loads the native library and looks for devices, once. After a failure it tries again. */
  static Devices get() {
    Devices devices = found;
    return devices != null ? devices : start();
  }

  private static synchronized Devices start() {
    Devices devices = found;
    if (devices == null) {
      devices = discover();
      found = devices;
      devices.skipped.forEach(
          reason -> System.getLogger("io.kernelbind").log(Level.DEBUG, "Left out: " + reason));
    }
    return devices;
  }

  private static Devices discover() {
    NativeLibrary.load();
    GarbageCollector collector = GarbageCollector.CURRENT;
    boolean signals = Settings.flag("signals", true);
    boolean exit = Settings.flag("exitguard", true);
    long loader = Native.start(collector.pinsFree(), collector.registrable(), signals, exit);
    Identities.startAt(loader);
    Task.startAt(loader);
    boolean isolate = Settings.flag("isolate", false);
    long limit = Settings.millis("timeout", 0);
    if (isolate && scout == 0) {
      scout = NativeLibrary.isolate(0, limit);
    }
    int first = isolate ? scout : 0;
    byte[] list = new Task(first).run("Looking for devices", new Protocol.Call.Devices());
    var found = Protocol.DeviceList.read(new Decoder(Objects.requireNonNull(list)));
    Resource.OBSERVERS.add(new Telemetry.ResourceObserver());
    var all = new ArrayList<DeviceContext>();
    for (Protocol.Properties info : found.devices()) {
      int index = all.size();
      // These are never forgotten, since a cleaner for one would keep our class loader.
      int id = !isolate ? index : index == 0 ? first : NativeLibrary.isolate(index, limit);
      all.add(new DeviceContext(index, id, info, Usage::new));
    }
    return new Devices(List.copyOf(all), found.skipped());
  }

  DeviceContext best() {
    if (all.isEmpty()) {
      throw new KernelbindException(listing());
    }
    String wanted = Settings.get("device");
    if (wanted == null) {
      return all.stream().min(BEST_FIRST).orElseThrow();
    }
    return find(wanted)
        .orElseThrow(
            () ->
                new KernelbindException(
                    "The setting kernelbind.device is \"%s\", which is no device's index or name. %s"
                        .formatted(wanted, listing())));
  }

  DeviceContext named(String part) {
    return find(Checks.given(part, "the name"))
        .orElseThrow(
            () ->
                invalid("\"%s\" is no device's index, nor part of its name. %s", part, listing()));
  }

  /** A longer number is part of a name, as in "4090". */
  private Optional<DeviceContext> find(String part) {
    if (part.matches("\\d{1,2}")) {
      return all.stream().skip(Integer.parseInt(part)).findFirst();
    }
    return find(part, DeviceContext::name)
        .or(() -> find(part, device -> device.info.vendor() + "\n" + device.info.platform()));
  }

  private Optional<DeviceContext> find(String part, Function<DeviceContext, String> text) {
    String wanted = part.toLowerCase(Locale.ROOT);
    return all.stream()
        .filter(device -> text.apply(device).toLowerCase(Locale.ROOT).contains(wanted))
        .min(BEST_FIRST);
  }

  private String listing() {
    return all.isEmpty()
        ? "There is no OpenCL device: " + String.join("; ", skipped) + ". " + WHAT_TO_INSTALL
        : "The devices are " + all + ".";
  }

  private static int rank(DeviceContext device) {
    return switch (device.info.kind()) {
      case GPU -> device.hasUnifiedMemory() ? 1 : 0;
      case ACCELERATOR -> 2;
      case CPU -> 3;
      case OTHER -> 4;
    };
  }
}
