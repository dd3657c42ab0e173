package io.kernelbind.internal.lifetime;

import io.kernelbind.Usage;
import io.kernelbind.internal.BoundedCache;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.NativeLibrary;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Properties;
import io.kernelbind.internal.jni.Task;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One device as the library sees it: what it is, how busy it is, and how much it may hold. */
public final class DeviceContext {
  /** An isolated device is here for as long as it is reachable. */
  private static final Map<DeviceContext, Boolean> ALL = new WeakHashMap<>();

  /** Its place in the drivers' list. */
  public final int index;

  /** What the native library knows it by, which for an isolated device is not its index. */
  public final int id;

  public final ReleaseHooks releaseHooks;
  public final Properties info;
  public final Set<String> extensions;

  /** The calls and batches under way, of all bindings. */
  public final AtomicInteger load = new AtomicInteger();

  private final BoundedCache<String, Semaphore> backgroundCalls = new BoundedCache<>(1024, 0);

  /** By thread, the latest of the reserves that it has opened. */
  final Map<Thread, Reserve> reserves = new ConcurrentHashMap<>();

  private final Function<Protocol.Usage, Usage> toUsage;

  private final AtomicBoolean hasPrepared = new AtomicBoolean();

  private volatile @Nullable Object facade;

  /** In place of the setting, unless it is negative. */
  private volatile long budget = -1;

  public DeviceContext(
      int index, int id, Properties info, Function<Protocol.Usage, Usage> toUsage) {
    var names = new TreeSet<>(Arrays.asList(info.extensions().split("\\s+", -1)));
    names.remove("");
    this.index = index;
    this.info = info;
    this.extensions = Collections.unmodifiableSet(names);
    this.toUsage = toUsage;
    this.id = id;
    this.releaseHooks = new ReleaseHooks(id);
    synchronized (ALL) {
      ALL.put(this, true);
    }
  }

  public static List<DeviceContext> all() {
    synchronized (ALL) {
      return ALL.keySet().stream().sorted(Comparator.comparingInt(device -> device.id)).toList();
    }
  }

  /** The same device in a helper process of its own. A limit of zero is none. */
  public DeviceContext isolated(long limitMillis) {
    int number = NativeLibrary.isolate(index, limitMillis);
    var device = new DeviceContext(index, number, info, toUsage);
    Resource unused = Resource.open(device, null, 0, () -> Native.forget(number));
    return device;
  }

  public boolean isIsolated() {
    return id != index;
  }

  public void trim() {
    byte[] unused = new DeviceTask(this).run("Device.trim", new Call.Trim());
    releaseHooks.runIfDue();
  }

  /**
   * Does work that ends in a build. The first time, another thread makes the driver's context
   * meanwhile. If that fails, the build meets the same fault and reports it.
   */
  public <T> T preparingFor(Supplier<T> work) {
    if (hasPrepared.getAndSet(true)) {
      return work.get();
    }
    CompletableFuture<?> preparing =
        CompletableFuture.supplyAsync(
                () -> new Task(id).run("Opening the device", new Call.Prepare()),
                task -> Daemons.thread("kernelbind-prepare", task).start())
            .exceptionally(fault -> null);
    try {
      return work.get();
    } finally {
      preparing.join();
    }
  }

  /** The one public object that stands for it. */
  public synchronized Object facade(Function<DeviceContext, Object> make) {
    Object known = facade != null ? facade : make.apply(this);
    facade = known;
    return known;
  }

  public String name() {
    return info.name();
  }

  public boolean has(Protocol.Quirk quirk) {
    return info.quirks().contains(quirk);
  }

  public boolean hasUnifiedMemory() {
    return info.unifiedMemory() || info.kind() == Protocol.DeviceKind.CPU;
  }

  public Usage usage() {
    return toUsage.apply(Protocol.Usage.read(ask("Device.usage", new Call.Measure())));
  }

  /** The most bytes that may be held on it. */
  public long budget() {
    long own = budget;
    return Math.min(own < 0 ? CommandOptions.budget() : own, info.globalMemory());
  }

  public void setBudget(long bytes) {
    budget = bytes;
  }

  /** The bytes that this thread could have at once. */
  public long room() {
    var task = new DeviceTask(this);
    byte[] unused = task.run("Device.memoryAvailable", new Call.Room(claimant()));
    return task.key();
  }

  /** This thread, as one that asks for memory. */
  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  public Protocol.Claimant claimant() {
    return new Protocol.Claimant(
        budget(),
        CommandOptions.patienceNanos(),
        Thread.currentThread().getId(),
        Reserve.current(this));
  }

  /** Makes a call whose reply is a message. */
  public Decoder ask(String where, Call call) {
    return new Decoder(Objects.requireNonNull(new DeviceTask(this).run(where, call)));
  }

  /**
   * Makes a call whose reply is a key, and gives that to its owner. If the heap runs out on the
   * way, {@code release} gets the key instead.
   */
  public <T> T make(String where, Call call, LongFunction<T> owner, LongConsumer release) {
    var task = new DeviceTask(this);
    try {
      byte[] unused = task.run(where, call);
      return owner.apply(task.key());
    } catch (OutOfMemoryError e) {
      release.accept(task.key());
      throw e;
    }
  }

  /** A method's further background call waits for one of these, which bounds their memory. */
  public synchronized Semaphore backgroundCalls(String method) {
    Semaphore places = backgroundCalls.get(method);
    if (places == null) {
      places = new Semaphore(64);
      backgroundCalls.put(method, places, 0);
    }
    return places;
  }

  @Override
  public String toString() {
    return index + ": " + name() + (isIsolated() ? " (isolated)" : "");
  }
}
