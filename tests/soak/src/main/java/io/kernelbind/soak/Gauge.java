package io.kernelbind.soak;

import io.kernelbind.Device;
import io.kernelbind.Usage;
import io.kernelbind.testing.Witness;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.DoubleSupplier;

/**
 * Something that must not grow.
 *
 * @param allowance how far it may rise and still count as flat
 */
record Gauge(String name, double allowance, DoubleSupplier reading) {
  private static final double MIB = 1 << 20;
  private static final Path STATUS = Path.of("/proc/self/status");

  /** The witness's count, unless there is none or the OpenCL loader has ignored it. */
  static Gauge driverObjects(Device device) {
    if (Witness.isPresent() && Witness.count("calls_ever") > 0) {
      return new Gauge("Driver objects, by the witness", 4, Witness::held);
    }
    return new Gauge("Driver objects, by Kernelbind's own count", 4, () -> all(device.usage()));
  }

  private static double all(Usage usage) {
    return (double) (usage.objects() + usage.idleObjects());
  }

  /** Resident size is the noisier measure, and outside Linux there is neither. */
  static Optional<Gauge> nativeMemory() {
    if (Witness.isPresent()) {
      return Optional.of(new Gauge("Native memory, MiB", 2, () -> Witness.nativeBytes() / MIB));
    }
    return Optional.of(new Gauge("Resident memory with the heap, MiB", 32, Gauge::resident))
        .filter(gauge -> Files.exists(STATUS));
  }

  private static double resident() {
    try {
      String kilobytes = Files.readString(STATUS).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
      return Long.parseLong(kilobytes) * 1024 / MIB;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Gauge heap() {
    Runtime runtime = Runtime.getRuntime();
    return new Gauge(
        "Java heap, MiB", 1, () -> (runtime.totalMemory() - runtime.freeMemory()) / MIB);
  }
}
