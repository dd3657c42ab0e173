package io.kernelbind.samples;

import io.kernelbind.Device;
import io.kernelbind.Profile;
import io.kernelbind.Usage;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/**
 * What a sample prints at its end: its own results, the time, the profile, the growth of native
 * memory and the driver objects left. Any thread may add to it.
 */
public final class Report {
  /** Profiles are folded into one at this count, so that endless bindings take flat memory. */
  private static final int MOST_PROFILES = 64;

  private final List<String> lines = new ArrayList<>();
  private final List<Profile> profiles = new ArrayList<>();
  private OptionalLong memory = OptionalLong.empty();
  private boolean warm;
  private final long start = System.nanoTime();

  Report() {}

  /** Adds a line of the sample's own, which is formatted alike in every locale. */
  @SuppressWarnings("AnnotateFormatMethod")
  public synchronized void note(String format, Object... values) {
    lines.add(String.format(Locale.ROOT, format, values));
  }

  /** Returns a number with its noun, such as "1 frame" or "1,200 frames". */
  public static String count(long number, String one, String many) {
    return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? one : many);
  }

  /** Adds the profile of a binding. Call it once for each, when its work is done. */
  public synchronized void add(Profile profile) {
    profiles.add(profile);
    if (profiles.size() == MOST_PROFILES) {
      Profile all = Profile.combine(profiles);
      profiles.clear();
      profiles.add(all);
    }
  }

  /** Measures the growth of memory from now on, past the loading of drivers and compilers. */
  public synchronized void warmedUp() {
    memory = NativeMemory.bytes();
    warm = true;
  }

  /** Returns the driver objects that this JVM still holds once its idle caches are dropped. */
  public static long objectsLeft() {
    long objects = 0;
    for (Device device : Device.all()) {
      device.trim();
      Usage usage = device.usage();
      objects += usage.objects() + usage.idleObjects();
    }
    return objects;
  }

  synchronized void print(PrintWriter out) {
    note("Time: %.2f s", (System.nanoTime() - start) / 1e9);
    // Measured before the caches are dropped, which would hide as much growth as they hold.
    OptionalLong now = warm ? NativeMemory.bytes() : OptionalLong.empty();
    if (!profiles.isEmpty()) {
      note("%n%s%n", Profile.combine(profiles));
    }
    if (!warm) {
      // What a single round takes is the driver and its compiler being loaded, which is no growth.
      note("Native memory growth: measured over several rounds; try --repeat 10");
    } else if (memory.isPresent() && now.isPresent()) {
      note(
          "Native memory growth: %+.1f MiB after warm-up",
          (now.getAsLong() - memory.getAsLong()) / (double) (1 << 20));
    } else {
      note("Native memory growth: not measured on this system");
    }
    note("Driver objects left: %d", objectsLeft());
    lines.forEach(out::println);
  }
}
