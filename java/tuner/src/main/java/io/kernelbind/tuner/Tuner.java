package io.kernelbind.tuner;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the defines and local sizes with which a binding's kernels run fastest on a device.
 *
 * <pre>{@code
 * Choice best =
 *     Tuner.of(device, Blur.class)
 *         .define("UNROLL", 1, 2, 4)
 *         .localX(32, 64, 128)
 *         .arrays(x, y)
 *         .tune((blur, choice) -> blur.blur(choice.local(range), x, y))
 *         .best();
 * }</pre>
 *
 * <p>It is a builder, for one thread. Each method but the two that tune returns this tuner.
 *
 * @param <T> the interface that each choice is bound to
 */
public final class Tuner<T extends Binding> {
  private static final int LEADERS = 5;
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Device device;
  private final Class<T> type;
  private final Program program;
  private Space space = Space.EMPTY;
  private Predicate<Choice> allowed = choice -> true;
  private Object[] arrays = {};
  private List<Long> size = List.of();
  private @Nullable Supplier<?> reference;
  private Tolerance tolerance = new Tolerance(1e-4, 0);
  private int mostTrials = Integer.MAX_VALUE;
  private long mostNanos = Long.MAX_VALUE;
  private @Nullable Path file;
  private Consumer<String> progress =
      line -> System.getLogger("io.kernelbind").log(System.Logger.Level.INFO, line);

  private Tuner(Device device, Class<T> type, Program program) {
    this.device = given(device, "the device");
    this.type = given(type, "the interface");
    this.program = given(program, "the program");
  }

  /** Tunes the program of an interface's {@link io.kernelbind.Source}. */
  public static <T extends Binding> Tuner<T> of(Device device, Class<T> type) {
    return of(device, type, Program.of(type));
  }

  /** Tunes any program that the interface can be bound to. */
  public static <T extends Binding> Tuner<T> of(Device device, Class<T> type, Program program) {
    return new Tuner<>(device, type, program);
  }

  /** Varies a define. List similar values side by side. */
  public Tuner<T> define(String name, int... values) {
    return define(name, texts(values).toArray(String[]::new));
  }

  /** Varies a define over texts of OpenCL C, such as the names of types. */
  public Tuner<T> define(String name, String... values) {
    for (String value : given(values, "the values")) {
      Program unused = program.define(name, value); // It refuses what no macro can be.
    }
    return vary(name, List.of(values));
  }

  /** Varies the local size in dimension 0, which a trial applies with {@link Choice#local}. */
  public Tuner<T> localX(int... sizes) {
    return vary(Choice.LOCAL.get(0), texts(sizes));
  }

  /** The same in dimension 1. */
  public Tuner<T> localY(int... sizes) {
    return vary(Choice.LOCAL.get(1), texts(sizes));
  }

  /** The same in dimension 2. */
  public Tuner<T> localZ(int... sizes) {
    return vary(Choice.LOCAL.get(2), texts(sizes));
  }

  /** Allows only the choices that meet this constraint, and any others that were given. */
  public Tuner<T> where(Predicate<Choice> constraint) {
    allowed = allowed.and(given(constraint, "the constraint"));
    return this;
  }

  /**
   * Names the Java arrays that a trial reads and writes. Each run starts with what they hold when
   * tuning starts, and must leave in them what the reference did. In the end they are as they were.
   */
  public Tuner<T> arrays(Object first, Object... more) {
    Object[] all = Stream.concat(Stream.of(first), Stream.of(given(more, "an array"))).toArray();
    // Java passes a last array of rows or records as the list itself.
    arrays = more.getClass() == Object[].class ? all : new Object[] {first, more};
    for (Object array : arrays) {
      require(
          given(array, "an array").getClass().isArray(),
          array + " is no Java array; let the trial upload one");
    }
    return this;
  }

  /** Tells problems apart in a {@linkplain #keepIn file}, where their arrays' lengths do not. */
  public Tuner<T> problemSize(long... numbers) {
    size = LongStream.of(given(numbers, "the size")).boxed().toList();
    return this;
  }

  /** Computes the right result in the arrays. Without it, the first choice that runs is right. */
  public Tuner<T> reference(Runnable compute) {
    given(compute, "the reference");
    return referenceReturning(
        () -> {
          compute.run();
          return "";
        });
  }

  /** The same for {@link #tuneReturning}: it returns what a trial must return. */
  public Tuner<T> referenceReturning(Supplier<?> compute) {
    reference = given(compute, "the reference");
    return this;
  }

  /**
   * How far a float or double may be from the reference's, as a share of that, or of the usual size
   * of its array's elements if that is more. It is 0.0001 unless given. The usual size is at most
   * the lower quartile of the sizes that are not zero.
   */
  public Tuner<T> tolerance(double share) {
    return tolerance(share, 0);
  }

  /** The same, and allows any difference up to {@code amount}, for results that are mostly zero. */
  public Tuner<T> tolerance(double share, double amount) {
    require(share >= 0, "the tolerance is " + share + ", and must not be negative");
    require(amount >= 0, "the tolerance's amount is " + amount + ", and must not be negative");
    tolerance = new Tolerance(share, amount);
    return this;
  }

  /** Tries at most so many choices. With no limit, it tries them all. */
  public Tuner<T> limit(int trials) {
    require(trials > 0, "the limit is " + trials + ", and must be positive");
    mostTrials = trials;
    return this;
  }

  /** Tries no further choice after this time. The leaders' race still takes three rounds. */
  public Tuner<T> limit(Duration time) {
    require(
        given(time, "the limit").compareTo(Duration.ZERO) > 0,
        "the limit is " + time + ", and must be positive");
    mostNanos = TimeUnit.NANOSECONDS.convert(time);
    return this;
  }

  /**
   * Keeps the result in a text file, and takes it from there while the source, the choices, the
   * kernels that the trial calls, the problem's size, the tolerance, the limits, the device and its
   * driver stay the same. A choice from the file is first run once, and checked like any other.
   * Tuning refuses a file that holds anything else.
   */
  public Tuner<T> keepIn(Path file) {
    this.file = given(file, "the file");
    return this;
  }

  /** Takes a line of progress every few seconds, which otherwise goes to the log. */
  public Tuner<T> progress(Consumer<String> lines) {
    progress = given(lines, "the receiver of progress");
    return this;
  }

  /**
   * Searches. Only the time in the binding's kernels counts, so a trial may upload and read freely.
   * An interrupt ends the search early and is kept, and that result goes to no file.
   *
   * @param trial does the work once, with a binding that is made for the choice
   * @throws KernelbindException if every choice that was tried is left out
   */
  public Tuning tune(BiConsumer<T, Choice> trial) {
    given(trial, "the trial");
    return tuneReturning(
        (binding, choice) -> {
          trial.accept(binding, choice);
          return "";
        });
  }

  /** As {@link #tune}, and checks the number, record or Java array that the trial returns too. */
  public Tuning tuneReturning(BiFunction<T, Choice, ?> trial) {
    given(trial, "the trial");
    require(
        arrays.length > 0,
        "name the trial's inputs and outputs with arrays(…), so that they can be renewed and"
            + " checked");
    List<Choice> choices =
        space
            .combinations()
            .map(places -> new Choice(program, space, places))
            .filter(allowed)
            .toList();
    require(!choices.isEmpty(), "no choice meets the constraints");
    try (var bench = new Bench<>(device, type, trial, arrays, tolerance)) {
      return file == null ? search(choices, prepare(bench)) : recallOrSearch(choices, bench, file);
    }
  }

  private Bench<T> prepare(Bench<T> bench) {
    if (reference != null) {
      bench.expect(reference.get());
    }
    return bench;
  }

  /** Nothing but a run can tell what a trial calls, or whether it suits a stored choice. */
  private Tuning recallOrSearch(List<Choice> choices, Bench<T> bench, Path file) {
    String problem =
        Stream.concat(Stream.of(arrays).map(Data::shape), size.stream().map(String::valueOf))
            .collect(Collectors.joining(" "));
    List<String> about = List.of(type.getName(), problem, device.name(), device.driverVersion());
    // A header may be named by a define, so the first choice stands for the source.
    Stream<String> source = Stream.of(choices.get(0).program().fingerprint(device));
    String general =
        ResultFile.key(
            Stream.of(about.stream(), source, choices.stream().map(Choice::toString))
                .flatMap(parts -> parts));
    Map<Choice, Set<String>> stored = ResultFile.find(file, general, choices);
    prepare(bench);
    for (Map.Entry<Choice, Set<String>> entry : stored.entrySet()) {
      Choice choice = entry.getKey();
      Set<String> keys = entry.getValue();
      if (bench.confirm(choice, choices)
          && (keys.contains(general) || keys.contains(key(general, choice, bench)))) {
        return new Tuning(choice, List.of());
      }
    }
    Tuning tuning = search(choices, bench);
    if (!Thread.currentThread().isInterrupted()) {
      ResultFile.add(file, key(general, tuning.best(), bench), tuning.trials().get(0), about);
    }
    return tuning;
  }

  /** Narrows a key down to one search, once its choice has run. */
  private String key(String general, Choice choice, Bench<T> bench) {
    return ResultFile.narrow(
        general,
        Stream.of(
                bench.kernelsOf(choice),
                choice.program().fingerprint(device),
                Double.toHexString(tolerance.share()),
                Double.toHexString(tolerance.amount()),
                mostTrials,
                mostNanos)
            .map(String::valueOf));
  }

  private Tuning search(List<Choice> choices, Bench<T> bench) {
    long start = System.nanoTime();
    BooleanSupplier goOn =
        () -> System.nanoTime() - start < mostNanos && !Thread.currentThread().isInterrupted();
    Comparator<Tuning.Trial> byTime = Comparator.comparingDouble(each -> each.nanos);
    int planned = Math.min(mostTrials, choices.size());
    var search = new Search(choices, new Random(1));
    List<Tuning.Trial> tried = new ArrayList<>();
    long reported = start;
    do {
      tried.add(
          bench.measure(
              search.next(tried), tried.isEmpty() ? Double.POSITIVE_INFINITY : tried.get(0).nanos));
      tried.sort(byTime);
      if (System.nanoTime() - reported > REPORT_NANOS) {
        reported = System.nanoTime();
        progress.accept(
            "Tuning %s: %s of %s tried, best %s"
                .formatted(
                    type.getSimpleName(), tried.size(), planned, tried.get(0).toString().strip()));
      }
    } while (tried.size() < planned && goOn.getAsBoolean());

    List<Tuning.Trial> leaders = tried.subList(0, Math.min(LEADERS, tried.size()));
    List<Tuning.Trial> raced = bench.race(leaders, goOn).stream().sorted(byTime).toList();
    leaders.clear();
    // The race's times are the surer ones, so its finishers stay in front.
    tried.addAll(0, raced);
    tried.sort(Comparator.comparing(each -> each.failure().isPresent()));
    if (tried.get(0).failure().isPresent()) {
      throw new KernelbindException(
          "Tuner: every choice that was tried is left out:\n"
              + Tuning.table(tried.subList(0, Math.min(20, tried.size()))));
    }
    return new Tuning(tried.get(0).choice(), tried);
  }

  private Tuner<T> vary(String name, List<String> values) {
    space = space.with(name, values);
    return this;
  }

  private static List<String> texts(int[] values) {
    return IntStream.of(given(values, "the values")).mapToObj(String::valueOf).toList();
  }

  private static <V> V given(@Nullable V value, String what) {
    if (value == null) {
      throw new IllegalArgumentException("Tuner: " + what + " is null");
    }
    return value;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException("Tuner: " + otherwise);
    }
  }
}
