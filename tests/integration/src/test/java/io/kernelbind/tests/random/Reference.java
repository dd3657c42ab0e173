package io.kernelbind.tests.random;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;

/** Runs kernels as plain Java, with an {@code Item} of its own that owes nothing to Kernelbind. */
public final class Reference {
  private static final Compiled ITEM =
      Compiled.of(
          "io.kernelbind.Item",
          """
          package io.kernelbind;
          import static io.kernelbind.tests.random.Reference.item;
          public final class Item {
            public static int globalId(int d) { return item().globalId(d); }
            public static int globalSize(int d) { return item().globalSize(d); }
            public static int localSize(int d) { return item().localSize(d); }
            public static int groupId(int d) { return item().fromStart(d) / localSize(d); }
            public static int localId(int d) { return item().fromStart(d) % localSize(d); }
            public static int groups(int d) { return globalSize(d) / localSize(d); }
            public static void barrier() { item().barrier(); }
            public static <A> A local(Class<A> type, int n) { return item().local(type, n); }
          }
          """,
          "-g");
  private static final ThreadLocal<Running> RUNNING = new ThreadLocal<>();
  private static final int MOST_QUESTIONS = 2000;

  /** Ends an item that has asked too much of {@code Item}, as one in an endless loop does. */
  static final class TooLong extends RuntimeException {}

  /** Ends an item at a barrier, since another of its group has failed. */
  private static final class Abandoned extends RuntimeException {}

  final Class<?> kernels;
  private final boolean hasBarriers;

  Reference(Compiled compiled, String name, boolean hasBarriers) {
    this.kernels = compiled.with(ITEM.files()).load(name);
    this.hasBarriers = hasBarriers;
  }

  public static Running item() {
    Running item = RUNNING.get();
    if (++item.questions > MOST_QUESTIONS) {
      throw new TooLong();
    }
    return item;
  }

  /** Gives what each failing item threw, by its id, with the rows counted one after the other. */
  Map<Integer, Throwable> run(String kernel, Grid grid, Object[] arguments) {
    Method method =
        Arrays.stream(kernels.getMethods())
            .filter(it -> it.getName().equals(kernel))
            .findFirst()
            .orElseThrow();
    Map<Integer, Throwable> failures = new ConcurrentSkipListMap<>();
    for (int first = 0; first < grid.width() * grid.height(); first += grid.groupSize()) {
      Group group = new Group(grid, failures);
      List<Runnable> items =
          IntStream.range(first, first + grid.groupSize())
              .<Runnable>mapToObj(number -> () -> new Running(group, number).run(method, arguments))
              .toList();
      if (hasBarriers) {
        items.stream()
            .map(item -> CompletableFuture.runAsync(item, work -> new Thread(work).start()))
            .toList()
            .forEach(CompletableFuture::join);
      } else {
        items.forEach(Runnable::run);
      }
    }
    return failures;
  }

  private static final class Group extends Phaser {
    final Grid grid;
    final Map<Integer, Throwable> failures;
    final Map<Integer, Object> locals = new ConcurrentHashMap<>();
    volatile boolean hasFailed;

    Group(Grid grid, Map<Integer, Throwable> failures) {
      super(grid.groupSize());
      this.grid = grid;
      this.failures = failures;
    }

    @Override
    protected boolean onAdvance(int phase, int parties) {
      return hasFailed;
    }
  }

  /** One item. */
  public static final class Running {
    private final Group group;
    private final int number;
    private int locals;
    private int questions;

    private Running(Group group, int number) {
      this.group = group;
      this.number = number;
    }

    private void run(Method method, Object[] arguments) {
      RUNNING.set(this);
      try {
        method.invoke(null, arguments);
      } catch (InvocationTargetException e) {
        if (e.getCause() instanceof TooLong tooLong) {
          throw tooLong;
        } else if (!(e.getCause() instanceof Abandoned)) {
          group.failures.put(number + group.grid.offset(), e.getCause());
          group.hasFailed = true;
        }
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      } finally {
        RUNNING.remove();
        group.arriveAndDeregister();
      }
    }

    public int fromStart(int dimension) {
      return new int[] {number % group.grid.width(), number / group.grid.width(), 0}[dimension];
    }

    public int globalId(int dimension) {
      return fromStart(dimension) + (dimension == 0 ? group.grid.offset() : 0);
    }

    public int globalSize(int dimension) {
      return new int[] {group.grid.width(), group.grid.height(), 1}[dimension];
    }

    public int localSize(int dimension) {
      return dimension == 0 ? group.grid.groupSize() : 1;
    }

    public void barrier() {
      group.arriveAndAwaitAdvance();
      if (group.isTerminated()) {
        throw new Abandoned();
      }
    }

    public <A> A local(Class<A> type, int length) {
      return type.cast(
          group.locals.computeIfAbsent(
              locals++, key -> Array.newInstance(type.getComponentType(), length)));
    }
  }
}
