package io.kernelbind;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a binding has done: totals for each kernel, and the latest calls. It prints as a table.
 *
 * <p>Counts, bytes and host times are always kept. Device times need {@link Program#profiled()} or
 * the setting {@code kernelbind.profile}. Every point in time is on the clock of {@link
 * System#nanoTime()}.
 *
 * <p>A profile and its parts are immutable snapshots. They hold nothing of the driver's, outlive
 * their binding and may be shared between threads.
 */
public final class Profile {
  /** How many calls {@link #latest()} goes back. */
  static final int HISTORY = 1024;

  private final Collection<String> owners;
  private final Map<Device, Long> callsByDevice;
  private final List<Summary> kernels;
  private final List<Call> latest;

  /** Takes ownership of the tallies. */
  Profile(
      Collection<String> owners,
      Map<Device, Long> callsByDevice,
      Collection<Tally> tallies,
      List<Call> latest) {
    this.owners = owners;
    this.callsByDevice = Collections.unmodifiableMap(callsByDevice);
    this.latest = List.copyOf(latest);
    this.kernels =
        tallies.stream()
            .filter(tally -> tally.times.count() > 0)
            .map(Summary::new)
            .sorted(Comparator.comparing(Summary::total).reversed().thenComparing(Summary::name))
            .toList();
  }

  /**
   * Adds up the profiles of different bindings, for a program that binds once per thread or task.
   * Kernels of one name are counted together.
   */
  public static Profile combine(Collection<Profile> profiles) {
    var owners = new TreeSet<String>();
    var callsByDevice = new LinkedHashMap<Device, Long>();
    var tallies = new HashMap<String, Tally>();
    var calls = new ArrayList<Call>();
    for (Profile profile : Checks.given(profiles, "the collection of profiles")) {
      Checks.given(profile, "a profile");
      owners.addAll(profile.owners);
      profile.callsByDevice.forEach((device, n) -> callsByDevice.merge(device, n, Long::sum));
      for (Summary kernel : profile.kernels) {
        tallies.computeIfAbsent(kernel.name(), Tally::new).add(kernel.tally);
      }
      calls.addAll(profile.latest);
    }
    calls.sort(Comparator.comparingLong(Call::end));
    List<Call> latest = calls.subList(Math.max(0, calls.size() - HISTORY), calls.size());
    return new Profile(owners, callsByDevice, tallies.values(), latest);
  }

  /** Returns the number of calls, of all kernels. */
  public long calls() {
    return kernels.stream().mapToLong(Summary::calls).sum();
  }

  /** Returns the number of calls that each device took. */
  public Map<Device, Long> callsByDevice() {
    return callsByDevice;
  }

  /** Returns the bytes that all calls sent to the device. */
  public long bytesUp() {
    return kernels.stream().mapToLong(Summary::bytesUp).sum();
  }

  /** Returns the bytes that all calls brought back. */
  public long bytesDown() {
    return kernels.stream().mapToLong(Summary::bytesDown).sum();
  }

  /** Returns the totals of each kernel that was called, the one that took longest first. */
  public List<Summary> kernels() {
    return kernels;
  }

  /** Returns the totals of one kernel, if it was called. */
  public Optional<Summary> kernel(String name) {
    Checks.given(name, "the kernel's name");
    return kernels.stream().filter(kernel -> kernel.name().equals(name)).findFirst();
  }

  /** Returns the last calls to finish, oldest first: at most 1,024. */
  public List<Call> latest() {
    return latest;
  }

  /** Returns advice in words, one item for each array that was uploaded again and again. */
  public List<String> hints() {
    return kernels.stream().flatMap(kernel -> kernel.tally.hints()).toList();
  }

  /**
   * Writes the {@linkplain #latest() latest calls} as a Chrome trace, which Perfetto opens. It has
   * a track for each thread and, where the calls have events, for each queue.
   */
  public void writeTrace(Path file) throws IOException {
    Checks.given(file, "the file");
    var trace = new ChromeTrace();
    var json = new StringBuilder(ChromeTrace.HEAD);
    latest.forEach(call -> trace.call(json, call));
    Files.writeString(file, json.append(ChromeTrace.TAIL));
  }

  /** Returns a table with a row for each kernel, followed by the {@linkplain #hints() hints}. */
  @Override
  public String toString() {
    return ProfileTable.format(owners, this);
  }

  /** The totals of one kernel, over all its calls. Immutable. */
  public static final class Summary {
    final Tally tally;

    private Summary(Tally tally) {
      this.tally = tally;
    }

    /** Returns the kernel's name. */
    public String name() {
      return tally.kernel;
    }

    /** Returns the number of calls. */
    public long calls() {
      return tally.times.count();
    }

    /** Returns the bytes sent to the device. */
    public long bytesUp() {
      return tally.up.bytes;
    }

    /** Returns the bytes brought back. */
    public long bytesDown() {
      return tally.down.bytes;
    }

    /** Returns the time of all calls together, as the host saw it. */
    public Duration total() {
      return Duration.ofNanos(tally.times.sum());
    }

    /** Returns the median time of a call, within 2%. */
    public Duration median() {
      return percentile(50);
    }

    /** Returns the time that the given percentage of calls did not exceed, within 2%. */
    public Duration percentile(double percent) {
      if (!(percent >= 0 && percent <= 100)) {
        throw new IllegalArgumentException("percentile: " + percent + " is not from 0 to 100");
      }
      return Duration.ofNanos(tally.times.percentile(percent));
    }

    /** Returns the time in the kernel itself, without transfers, if the calls had events. */
    public Optional<Duration> kernelTime() {
      return tally.launches == 0
          ? Optional.empty()
          : Optional.of(Duration.ofNanos(tally.kernelNanos));
    }

    @Override
    public String toString() {
      return name() + ": " + calls() + " calls in " + ProfileTable.time(total());
    }
  }

  /** One finished call. Immutable. */
  public static final class Call {
    private final String kernel;
    private final String threadName;
    private final long threadId;
    private final long start;
    private final long end;
    private final long bytesUp;
    private final long bytesDown;
    private final List<Event> events;

    /** Set by the recorder, before the call is visible to anyone else. */
    @Nullable Device device;

    Call(
        String kernel,
        Thread thread,
        long start,
        long end,
        long bytesUp,
        long bytesDown,
        List<Event> events) {
      this.kernel = kernel;
      this.threadName = thread.getName();
      this.threadId = thread.getId();
      this.start = start;
      this.end = Math.max(start, end);
      this.bytesUp = bytesUp;
      this.bytesDown = bytesDown;
      this.events = List.copyOf(events);
    }

    /** Returns the kernel's name. */
    public String kernel() {
      return kernel;
    }

    /** Returns the device that ran the call. */
    public Device device() {
      return Objects.requireNonNull(device);
    }

    /** Returns the name of the calling thread. */
    public String threadName() {
      return threadName;
    }

    /** Returns the id of the calling thread. */
    public long threadId() {
      return threadId;
    }

    /** Returns when the call was made. */
    public long start() {
      return start;
    }

    /** Returns when the call was done. */
    public long end() {
      return end;
    }

    /** Returns the bytes sent to the device. */
    public long bytesUp() {
      return bytesUp;
    }

    /** Returns the bytes brought back. */
    public long bytesDown() {
      return bytesDown;
    }

    /** Returns the call's transfers and launch, or nothing if no profiling asked for them. */
    public List<Event> events() {
      return events;
    }

    @Override
    public String toString() {
      String took = ProfileTable.time(Duration.ofNanos(end - start));
      return kernel + " on " + threadName + ", " + took + (events.isEmpty() ? "" : " " + events);
    }
  }

  /** One step of a call. Immutable. */
  public static final class Event {
    /** What a step does. */
    public enum Kind {
      /** Moves data to the device. */
      UPLOAD,
      /** Runs the kernel. */
      KERNEL,
      /** Moves data from the device. */
      DOWNLOAD;

      String word() {
        return name().toLowerCase(Locale.ROOT);
      }
    }

    private final Kind kind;
    private final String label;
    private final long bytes;
    private final long queue;
    private final long queued;
    private final long submit;
    private final long start;
    private final long end;

    Event(
        Kind kind,
        String label,
        long bytes,
        long queue,
        long queued,
        long submit,
        long start,
        long end) {
      this.kind = kind;
      this.label = label;
      this.bytes = bytes;
      this.queue = queue;
      this.queued = queued;
      this.submit = submit;
      this.start = start;
      this.end = Math.max(start, end);
    }

    /** Returns what the step does. */
    public Kind kind() {
      return kind;
    }

    /** Returns the name of the parameter that was moved, or of the kernel that ran. */
    public String label() {
      return label;
    }

    /** Returns the bytes moved. */
    public long bytes() {
      return bytes;
    }

    /** Returns a number that tells the step's queue from the device's other queues. */
    public long queue() {
      return queue;
    }

    /** Returns when the step was put in its queue. */
    public long queued() {
      return queued;
    }

    /** Returns when the driver handed the step to the device. */
    public long submit() {
      return submit;
    }

    /** Returns when the step began. */
    public long start() {
      return start;
    }

    /** Returns when the step was done. */
    public long end() {
      return end;
    }

    @Override
    public String toString() {
      return kind.word() + " " + label + " " + ProfileTable.time(Duration.ofNanos(end - start));
    }
  }
}
