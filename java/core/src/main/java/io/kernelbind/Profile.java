package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.telemetry.CallRecord;
import io.kernelbind.internal.telemetry.ProfileTable;
import io.kernelbind.internal.telemetry.Snapshot;
import io.kernelbind.internal.telemetry.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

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
  private final Snapshot snapshot;
  private final List<Summary> kernels;

  Profile(Snapshot snapshot) {
    this.snapshot = snapshot;
    this.kernels = snapshot.kernels().stream().map(Summary::new).toList();
  }

  /**
   * Adds up the profiles of different bindings, for a program that binds once per thread or task.
   * Kernels of one name are counted together.
   */
  public static Profile combine(Collection<Profile> profiles) {
    var snapshots =
        Checks.given(profiles, "the collection of profiles").stream()
            .map(profile -> Checks.given(profile, "a profile").snapshot);
    return new Profile(Snapshot.combine(snapshots.toList()));
  }

  /**
   * Returns what has happened since an earlier profile of the same bindings was taken.
   *
   * @throws IllegalArgumentException if that has calls which this one lacks
   */
  public Profile since(Profile earlier) {
    return new Profile(snapshot.since(Checks.given(earlier, "the earlier profile").snapshot));
  }

  /** Returns the number of calls, of all kernels. */
  public long calls() {
    return kernels.stream().mapToLong(Summary::calls).sum();
  }

  /** Returns the number of calls that each device took. */
  public Map<Device, Long> callsByDevice() {
    var calls = new LinkedHashMap<Device, Long>();
    snapshot.callsByDevice().forEach((device, n) -> calls.put(Device.of(device), n));
    return Collections.unmodifiableMap(calls);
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

  /**
   * Returns the number and the times of the batches that held its calls, if any did. A batch is
   * timed from its start to its end, and a call inside it only until it is queued. A batch that
   * held calls of several bindings counts in the profile of each.
   */
  public Optional<Summary> batches() {
    return Optional.of(new Summary(snapshot.batches())).filter(batches -> batches.calls() > 0);
  }

  /** Returns the last calls to finish, oldest first: at most 1,024. */
  public List<Call> latest() {
    return snapshot.latest().stream().map(Call::of).toList();
  }

  /**
   * Returns advice in words, on arrays that were uploaded again and again, and on calls that would
   * gain from {@link Split}.
   */
  public List<String> hints() {
    return snapshot.hints();
  }

  /**
   * Writes the {@linkplain #latest() latest calls} as a Chrome trace, which Perfetto opens. It has
   * a track for each thread and, where the calls have events, for each queue.
   */
  public void writeTrace(Path file) throws IOException {
    Files.writeString(Checks.given(file, "the file"), snapshot.chromeTrace());
  }

  /** Returns a table with a row for each kernel, followed by the {@linkplain #hints() hints}. */
  @Override
  public String toString() {
    return snapshot.toString();
  }

  /** The totals of one kernel, over all its calls. Immutable. */
  public static final class Summary {
    private final Tally tally;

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

    /** Returns the part of {@link #total} that calls spent {@linkplain Call#waited waiting}. */
    public Duration waited() {
      return Duration.ofNanos(tally.waitedNanos);
    }

    /** Returns the median time of a call, within 2%. */
    public Duration median() {
      return percentile(50);
    }

    /** Returns the time that the given percentage of calls did not exceed, within 2%. */
    public Duration percentile(double percent) {
      if (!(percent >= 0 && percent <= 100)) {
        throw invalid("percentile: %s is not from 0 to 100", percent);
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
      return name()
          + ": "
          + Checks.count(calls(), "call")
          + " in "
          + ProfileTable.time(total().toNanos());
    }
  }

  /**
   * One finished call. Immutable.
   *
   * @param kernel the kernel's name
   * @param device the device that ran the call
   * @param threadName the name of the calling thread
   * @param threadId the id of the calling thread
   * @param start when the call was made
   * @param end when the call was done
   * @param waited how long the call waited for its turn: for earlier calls on its memory, for room
   *     on the device, or behind other threads' calls
   * @param bytesUp the bytes sent to the device
   * @param bytesDown the bytes brought back
   * @param events the call's transfers and launch, or nothing if no profiling asked for them
   */
  public record Call(
      String kernel,
      Device device,
      String threadName,
      long threadId,
      long start,
      long end,
      Duration waited,
      long bytesUp,
      long bytesDown,
      List<Event> events) {
    static Call of(CallRecord it) {
      return new Call(
          it.kernel(),
          Device.of(it.device()),
          it.threadName(),
          it.threadId(),
          it.start(),
          it.end(),
          Duration.ofNanos(it.waited()),
          it.bytesUp(),
          it.bytesDown(),
          it.events().stream().map(Event::of).toList());
    }

    @Override
    public String toString() {
      String took = ProfileTable.time(end() - start());
      return kernel()
          + " on "
          + threadName()
          + ", "
          + took
          + (events.isEmpty() ? "" : " " + events);
    }
  }

  /**
   * One step of a call. Immutable.
   *
   * @param kind what the step does
   * @param label the name of the parameter that was moved, or of the kernel that ran
   * @param bytes the bytes moved
   * @param queue a number that tells the step's queue from the device's other queues
   * @param queued when the step was put in its queue
   * @param submit when the driver handed the step to the device
   * @param start when the step began
   * @param end when the step was done
   */
  public record Event(
      Kind kind,
      String label,
      long bytes,
      long queue,
      long queued,
      long submit,
      long start,
      long end) {
    /** What a step does. */
    public enum Kind {
      /** Moves data to the device. */
      UPLOAD,
      /** Runs the kernel. */
      KERNEL,
      /** Moves data from the device. */
      DOWNLOAD
    }

    private static Event of(CallRecord.Event it) {
      Kind kind = Kind.valueOf(it.step().name());
      return new Event(
          kind, it.label(), it.bytes(), it.queue(), it.queued(), it.submit(), it.start(), it.end());
    }

    @Override
    public String toString() {
      return kind.name().toLowerCase(Locale.ROOT)
          + " "
          + label
          + " "
          + ProfileTable.time(end - start);
    }
  }
}
