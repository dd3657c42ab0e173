package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds each program when it is first used, and keeps those that were used last. Thread-safe. */
final class Programs implements AutoCloseable {
  private static final int MOST_KEPT = 128;

  /** {@code variant} tells apart the programs of one type and element. */
  private record Key(Class<?> type, Element element, Object variant) {}

  private static final class Entry {
    final Binding binding;

    /** Counts the calls that use it, and this cache while it is kept. */
    final AtomicInteger users = new AtomicInteger(2);

    Entry(Binding binding) {
      this.binding = binding;
    }

    void release() {
      if (users.decrementAndGet() == 0) {
        binding.dispose();
      }
    }
  }

  final Device device;
  final Shape shape;

  /** Whether a work-group may wait for earlier ones. */
  final boolean mayWait;

  /** Boards that each kernel leaves as zeros, that hold marked words, and that hold a table. */
  final Boards zeros;

  final Boards marked;
  final Boards tables;

  private final Map<Key, Entry> kept = new LinkedHashMap<>(16, 0.75f, true);

  /** Makes each binding as old as this. It is never closed, since a call may outlast the cache. */
  private final Scope scope;

  private volatile boolean closed;

  Programs(Device device, Shape shape, boolean mayWait) {
    this.device = device;
    this.shape = shape;
    this.mayWait = mayWait;
    this.scope = device.scope();
    // An array would be lost with a helper, which bindings survive.
    this.zeros = new Boards(scope, !device.isIsolated());
    this.marked = new Boards(scope, !device.isIsolated());
    this.tables = new Boards(scope, !device.isIsolated());
  }

  /**
   * Gives {@code work} a binding for the elements of {@code x}, with defines and their texts in
   * turn.
   */
  <B extends Binding, R> R with(
      Class<B> type, Operand x, List<Object> defines, Function<B, R> work) {
    return with(type, x, defines, program -> defined(program, defines), work);
  }

  /** The same for a program that {@code vary} completes, in one way for each {@code variant}. */
  <B extends Binding, R> R with(
      Class<B> type, Operand x, Object variant, UnaryOperator<Program> vary, Function<B, R> work) {
    var key = new Key(type, x.element(), variant);
    Entry entry = find(key);
    if (entry == null) {
      entry = keep(key, new Entry(scope.bind(type, vary.apply(program(key)))));
    }
    try {
      return work.apply(type.cast(entry.binding));
    } finally {
      entry.release();
    }
  }

  /** As {@link #with}, for work with no result. */
  <B extends Binding> void run(Class<B> type, Operand x, List<Object> defines, Consumer<B> work) {
    with(
        type,
        x,
        defines,
        binding -> {
          work.accept(binding);
          return binding;
        });
  }

  /** The same for work that only queues calls. They share one wait. */
  <B extends Binding> void batch(Class<B> type, Operand x, List<Object> defines, Consumer<B> work) {
    run(type, x, defines, binding -> device.batch(() -> work.accept(binding)));
  }

  Shape.Grid grid(Operand x, int perUnit, int tile) {
    return shape.grid(device, x, perUnit, tile);
  }

  /** A range of at least so many items, for a kernel that has no use for groups. */
  Range items(long count) {
    return Range.of(count)
        .local(Long.highestOneBit(Math.min(256, device.maxWorkItemSize(0))))
        .roundedUp();
  }

  void requireRoom(Operand x, long bytes) {
    long budget = device.memoryBudget();
    if (bytes > budget) {
      throw x.invalid(
          "needs %s bytes of the device's memory, and the budget is %s; only the sum and the extremes of a whole array take more than fits"
              .formatted(bytes, budget));
    }
  }

  /** Runs work that takes about so many bytes in several steps, with a margin for its tables. */
  <R> R reserving(long bytes, Supplier<R> work) {
    return device.withReserve(withMargin(bytes), work);
  }

  void reserving(long bytes, Runnable work) {
    device.withReserve(withMargin(bytes), work);
  }

  private static long withMargin(long bytes) {
    return bytes + bytes / 4;
  }

  DeviceArray<?> scratch(Element element, long length) {
    return device.allocateUninitialized(element.arrayType, length);
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the Algorithms have been closed");
    }
  }

  private Program program(Key key) {
    return Program.of(key.type())
        .define("T", key.element().inC)
        .define("BYTES", key.element().bytes)
        .define("FLOATING", key.element().isFloating())
        .define("SIGNED", key.element().isSigned())
        .define("GROUP", shape.group)
        .define("NVIDIA", shape == Shape.NVIDIA);
  }

  static Program defined(Program bare, List<Object> defines) {
    Program program = bare;
    for (int i = 0; i < defines.size(); i += 2) {
      program = program.define(defines.get(i).toString(), defines.get(i + 1).toString());
    }
    return program;
  }

  private synchronized @Nullable Entry find(Key key) {
    checkOpen();
    Entry entry = kept.get(key);
    if (entry != null) {
      entry.users.incrementAndGet();
    }
    return entry;
  }

  private Entry keep(Key key, Entry entry) {
    Entry dropped;
    synchronized (this) {
      dropped = closed ? entry : kept.put(key, entry);
      if (kept.size() > MOST_KEPT) {
        dropped = kept.remove(kept.keySet().iterator().next());
      }
    }
    if (dropped != null) {
      dropped.release();
    }
    return entry;
  }

  @Override
  public void close() {
    List<Entry> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(kept.values());
      kept.clear();
    }
    all.forEach(Entry::release);
    List.of(zeros, marked, tables).forEach(Boards::close);
  }
}
