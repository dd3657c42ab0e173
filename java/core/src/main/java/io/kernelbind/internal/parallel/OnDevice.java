package io.kernelbind.internal.parallel;

import io.kernelbind.Limits;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.JavaLaunch;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.call.Result;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.program.KernelShape;
import io.kernelbind.internal.program.Signature;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs lambdas as calls of one session's {@link Loops}. */
public final class OnDevice implements Runner {
  /** The most items of a fold. The order of a sum follows from this and its count alone. */
  static final int CPU_FOLDS = 1 << 10;

  private static final int GPU_FOLDS = 1 << 16;

  /** A GPU's tiles grow until there are this many, or their lanes take this many turns. */
  private static final int TILES = 1 << 10;

  private static final int MOST_TURNS = 256;

  private final Session session;
  private final Function<Object, @Nullable Region> kept;
  private final Map<String, Callee> callees = new HashMap<>();
  private final boolean isCpu;

  public OnDevice(Session session, Function<Object, @Nullable Region> kept) {
    this.session = session;
    this.kept = kept;
    this.isCpu =
        KernelShape.of(session.device) == KernelShape.CPU
            || session.device.info.maxWorkGroupSize() < Loops.LANES;
    for (Signature signature : session.signatures) {
      callees.put(signature.name(), new Callee("Parallel", callees.size(), signature));
    }
  }

  @Override
  public void loop(Object body, int... sizes) {
    Launch launch =
        launch(
            sizes.length == 1 ? "each1" : sizes.length == 2 ? "each2" : "each3",
            rangeOver(sizes),
            body);
    for (int size : sizes) {
      launch.add(new Argument.Scalar(size, Integer.BYTES));
    }
    Object unused = launch.submit();
  }

  /** Whole work-groups of a few sizes, since a CPU's driver compiles anew for each. */
  private Protocol.Range rangeOver(int... sizes) {
    long[] global = {1, 1, 1};
    Arrays.setAll(global, dimension -> dimension < sizes.length ? sizes[dimension] : 1);
    long items = global[0] * global[1] * Math.min(global[2], 1 << 16);
    long onCpu = items >= 1 << 22 ? 4096 : items >= 1 << 16 ? 1024 : items >= 1 << 10 ? 64 : 4;
    long most = isCpu ? onCpu : items >= 1 << 20 ? 256 : 128;
    most =
        Math.min(
            most,
            Long.highestOneBit(
                Math.min(
                    session.device.info.maxWorkGroupSize(),
                    session.device.info.maxWorkItemSizes()[0])));
    long wide = most;
    while (sizes.length > 1 && wide > 4 && wide > (isCpu ? global[0] / 4 : 32)) {
      wide /= 4;
    }
    long high =
        isCpu || sizes.length == 1
            ? 1
            : Math.min(most / wide, session.device.info.maxWorkItemSizes()[1]);
    return new Protocol.Range(sizes.length, global, new long[] {wide, high, 1}, new long[3], true);
  }

  @Override
  public void run(Protocol.Range range, Runnable body, JavaLaunch.@Nullable Keeper keeper) {
    Launch launch = launchOver(range, body);
    Objects.requireNonNull(launch.java).keeper = keeper;
    Object unused = launch.submit();
  }

  @Override
  public Limits limits(Runnable body) {
    return Objects.requireNonNull(launchOver(alone(1), body).java).limits();
  }

  private Launch launchOver(Protocol.Range range, Runnable body) {
    Launch launch = launch("run", range, body);
    launch.add(new Argument.Scalar((int) range.global()[0], Integer.BYTES));
    return launch;
  }

  @Override
  public Object sums(int count, Object value, boolean isLong) {
    if (isCpu) {
      int run = Loops.runLength(count, CPU_FOLDS);
      int runs = Loops.share(count, run);
      return sum(
          isLong ? "sumLongInRuns" : "sumInRuns",
          alone(runs),
          value,
          count,
          run,
          isLong ? new long[runs] : new double[runs]);
    }
    int turns = Math.min(MOST_TURNS, Loops.runLength(count, TILES * Loops.LANES));
    int tile = Integer.highestOneBit(turns) * Loops.LANES;
    int tiles = Loops.share(count, tile);
    var range =
        new Protocol.Range(
            2,
            new long[] {Loops.LANES, tiles, 1},
            new long[] {Loops.LANES, 1, 1},
            new long[3],
            false);
    return sum(
        isLong ? "sumLong" : "sum",
        range,
        value,
        count,
        tile,
        isLong ? new long[tiles] : new double[tiles]);
  }

  private Object sum(
      String kernel, Protocol.Range range, Object value, int count, int each, Object sums) {
    Launch launch = launch(kernel, range, value);
    launch.add(new Argument.Scalar(count, Integer.BYTES));
    launch.add(new Argument.Scalar(each, Integer.BYTES));
    launch.addMemory(Region.of(sums), Access.OVERWRITE, Long.BYTES, false);
    return finish(launch, sums);
  }

  /** Items that are each a work-group. */
  private static Protocol.Range alone(int items) {
    return new Protocol.Range(
        1, new long[] {items, 1, 1}, new long[] {1, 1, 1}, new long[3], false);
  }

  @Override
  public Object folds(int count, Class<?> type, IntFunction<?> value, BinaryOperator<?> combine) {
    int run = Loops.runLength(count, isCpu ? CPU_FOLDS : GPU_FOLDS);
    Object folds = Array.newInstance(type, Loops.share(count, run));
    int items = Array.getLength(folds);
    Launch launch = launch("fold", isCpu ? alone(items) : rangeOver(items), value);
    add(launch, combine);
    launch.add(new Argument.Scalar(count, Integer.BYTES));
    launch.add(new Argument.Scalar(run, Integer.BYTES));
    add(launch, folds);
    return finish(launch, folds);
  }

  @Override
  public void verify(Method method, Set<Class<?>> exact) {
    session.javaProgram().verify(method, exact);
  }

  /** A batch hands over a result at once. It does so with records in any case. */
  private static Object finish(Launch launch, Object array) {
    launch.result =
        new Result(() -> array, () -> {}, array instanceof Object[] ? null : Region.of(array));
    return Objects.requireNonNull(launch.submit());
  }

  private Launch launch(String kernel, Protocol.Range range, Object body) {
    var launch =
        new Launch(session, Objects.requireNonNull(callees.get(kernel)), range, false, List::of);
    Objects.requireNonNull(launch.java).kept = kept;
    add(launch, body);
    return launch;
  }

  private static void add(Launch launch, Object object) {
    launch.add(new Argument.Null());
    Objects.requireNonNull(launch.java).declare(object);
  }
}
