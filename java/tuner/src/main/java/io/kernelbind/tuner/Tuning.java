package io.kernelbind.tuner;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a {@link Tuner} found. It prints as a table, fastest first. An immutable value. */
public final class Tuning {
  /** How one choice fared. It has either a time or a failure. */
  public static final class Trial {
    private final Choice choice;
    private final @Nullable String failure;

    /** Infinite after a failure. */
    final double nanos;

    Trial(Choice choice, double nanos, @Nullable String failure) {
      this.choice = choice;
      this.nanos = nanos;
      this.failure = failure;
    }

    /** What was tried. */
    public Choice choice() {
      return choice;
    }

    /** The median time that the device spent in the binding's kernels. */
    public Optional<Duration> time() {
      return failure == null ? Optional.of(Duration.ofNanos((long) nanos)) : Optional.empty();
    }

    /** Why the choice is left out. */
    public Optional<String> failure() {
      return Optional.ofNullable(failure);
    }

    /** Its row of the table. */
    @Override
    public String toString() {
      return failure == null
          ? String.format(Locale.ROOT, "%,12.1f us  %s", nanos / 1000, choice)
          : String.format(
              "%15s  %s: %s",
              "left out",
              choice,
              failure.strip().lines().limit(2).collect(Collectors.joining(" ")));
    }
  }

  private final Choice best;
  private final List<Trial> trials;

  Tuning(Choice best, List<Trial> trials) {
    this.best = best;
    this.trials = List.copyOf(trials);
  }

  /** The fastest choice that gave the right result. */
  public Choice best() {
    return best;
  }

  /** All that was tried, the best first. It is empty if the result came from a file. */
  public List<Trial> trials() {
    return trials;
  }

  @Override
  public String toString() {
    return trials.isEmpty() ? best + ", as tuned before" : table(trials);
  }

  static String table(List<Trial> trials) {
    return trials.stream().map(Trial::toString).collect(Collectors.joining("\n"));
  }
}
