package io.kernelbind.tuner;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.KernelMethod;
import io.kernelbind.KernelbindException;
import io.kernelbind.Profile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs trials on fresh inputs, checks their results, and times them. */
final class Bench<T extends Binding> implements AutoCloseable {
  /** A choice gave another result than the reference. */
  private static final class WrongResult extends RuntimeException {
    WrongResult(String message) {
      super(message);
    }
  }

  private static final int RUNS = 3;
  private static final int ROUNDS = 9;

  private final Device device;
  private final Class<T> type;
  private final BiFunction<T, Choice, ?> trial;
  private final Object[] arrays;
  private final Object inputs;
  private final Tolerance tolerance;

  /** The arrays after the reference has run, and what it returned. */
  private @Nullable Object outputs;

  private @Nullable Object returned;
  private final Map<Choice, Set<String>> kernels = new HashMap<>();

  Bench(
      Device device,
      Class<T> type,
      BiFunction<T, Choice, ?> trial,
      Object[] arrays,
      Tolerance tolerance) {
    this.device = device;
    this.type = type;
    this.trial = trial;
    this.arrays = arrays;
    this.inputs = Data.copy(arrays);
    this.tolerance = tolerance;
  }

  /** Takes what the arrays hold now for the right result. */
  void expect(@Nullable Object result) {
    outputs = Data.copy(arrays);
    returned = result == null ? null : Data.copy(result);
  }

  /** A choice that is far behind the fastest so far is timed only once. */
  Tuning.Trial measure(Choice choice, double fastest) {
    List<Double> times = new ArrayList<>();
    return time(choice, times, () -> times.size() < RUNS && Collections.min(times) < 2 * fastest);
  }

  /**
   * Runs a choice once, and says whether it gave the right result. If there is no reference yet,
   * the first of {@code all} that runs becomes it.
   */
  boolean confirm(Choice choice, List<Choice> all) {
    for (Choice safe : all) {
      if (outputs != null || safe.equals(choice)) {
        break;
      }
      attempt(safe, binding -> run(binding, safe));
    }
    return attempt(choice, binding -> run(binding, choice)).isEmpty();
  }

  /** The names of the kernels that the trial called with a choice that has run. */
  Set<String> kernelsOf(Choice choice) {
    return kernels.getOrDefault(choice, Set.of());
  }

  /** Times the leaders again, in turns, so that a busy moment falls on them all alike. */
  List<Tuning.Trial> race(List<Tuning.Trial> leaders, BooleanSupplier goOn) {
    List<Tuning.Trial> latest = new ArrayList<>(leaders);
    Map<Choice, List<Double>> times = new HashMap<>();
    for (int round = 0; round < ROUNDS && (round < RUNS || goOn.getAsBoolean()); round++) {
      latest.replaceAll(
          each ->
              each.failure().isPresent()
                  ? each
                  : time(
                      each.choice(),
                      times.computeIfAbsent(each.choice(), first -> new ArrayList<>()),
                      () -> false));
    }
    return latest;
  }

  /** Leaves the arrays as they were found. */
  @Override
  public void close() {
    Data.restore(arrays, inputs);
  }

  /** Warms up, and then adds to {@code times} at least once. */
  private Tuning.Trial time(Choice choice, List<Double> times, BooleanSupplier again) {
    Optional<String> failure =
        attempt(
            choice,
            binding -> {
              run(binding, choice);
              do {
                times.add(run(binding, choice));
              } while (again.getAsBoolean());
            });
    if (failure.isPresent()) {
      return new Tuning.Trial(choice, Double.POSITIVE_INFINITY, failure.get());
    }
    Collections.sort(times);
    return new Tuning.Trial(choice, times.get(times.size() / 2), null);
  }

  /** Gives {@code runs} a binding for the choice, and returns why that is left out, if it is. */
  private Optional<String> attempt(Choice choice, Consumer<T> runs) {
    boolean hadReference = outputs != null;
    try (T binding = device.bind(type, choice.program().profiled())) {
      runs.accept(binding);
      return Optional.empty();
    } catch (RuntimeException | Error thrown) {
      Throwable e =
          thrown instanceof CompletionException
              ? Objects.requireNonNullElse(thrown.getCause(), thrown)
              : thrown;
      boolean isKernels = Stream.of(e.getStackTrace()).anyMatch(this::isKernelInJava);
      if (!(isKernels
          || e instanceof KernelbindException
          || e instanceof IllegalArgumentException
          || e instanceof WrongResult)) {
        throw thrown;
      }
      if (e instanceof DeviceException fault && fault.isDeviceLost() && !device.isIsolated()) {
        throw new KernelbindException(
            "Tuner: " + choice + " lost the device. An isolated device survives that.", e);
      }
      if (!hadReference) {
        outputs = null; // A choice that disagrees with itself is no reference.
      }
      return Optional.of(String.valueOf(isKernels ? e : e.getMessage()));
    }
  }

  /** Such a kernel may throw anything, so only the frames tell its failure from the trial's own. */
  private boolean isKernelInJava(StackTraceElement frame) {
    try {
      Class<?> owner = Class.forName(frame.getClassName(), false, type.getClassLoader());
      return Stream.of(owner.getDeclaredMethods())
          .filter(method -> method.getName().equals(frame.getMethodName()))
          .anyMatch(method -> method.isAnnotationPresent(KernelMethod.class));
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }

  /** Returns the nanoseconds that the binding's kernels took. */
  private double run(T binding, Choice choice) {
    Data.restore(arrays, inputs);
    Profile before = binding.profile();
    Object result = trial.apply(binding, choice);
    Profile profile = binding.profile().since(before);
    if (profile.calls() == 0) {
      throw new IllegalStateException(
          "Tuner: the trial called no kernel of the binding that it was given, or did not wait for"
              + " it");
    }
    if (result instanceof AutoCloseable || result instanceof Future) {
      throw new IllegalStateException(
          "Tuner: a trial must return a number, a record or a Java array, not " + result);
    }
    if (outputs == null) {
      expect(result);
    }
    kernels.put(
        choice,
        profile.kernels().stream()
            .filter(kernel -> kernel.calls() > 0)
            .map(Profile.Summary::name)
            .collect(Collectors.toCollection(TreeSet::new)));
    requireSame("arrays", arrays, outputs);
    requireSame("result", result, returned);
    return profile.kernels().stream()
        .flatMap(kernel -> kernel.kernelTime().stream())
        .mapToDouble(time -> (double) time.toNanos())
        .sum();
  }

  private void requireSame(String what, @Nullable Object actual, @Nullable Object expected) {
    String difference = Data.difference(actual, expected, tolerance);
    if (difference != null) {
      throw new WrongResult("it differs from the reference: " + what + difference);
    }
  }
}
