package io.kernelbind.internal.lifetime;

import io.kernelbind.Usage;
import io.kernelbind.internal.BoundedCache;
import io.kernelbind.internal.VirtualThreads;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.NativeLibrary;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.FailureKind;
import io.kernelbind.internal.jni.Protocol.Properties;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One device as the library sees it: what it is, how busy it is, and whose turn it is. */
public final class DeviceContext {
  /** A turn on the device that leaves none for anybody else. */
  private static final int ALONE = 1 << 30;

  /** Memory that has been forgotten is never given back, so the first wait for some is short. */
  private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final String TO_NEED_LESS =
      "Data that does not fit can stay in Java arrays, which a call takes in pieces if they are"
          + " marked @Split";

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

  private final MemoryHolders holders = new MemoryHolders(this::budget);

  private final Turns turns = new Turns();
  private final Function<Protocol.Usage, Usage> toUsage;

  private volatile @Nullable Object facade;

  /** Fair, so that new calls cannot starve one that waits to be alone. */
  private static final class Turns extends Semaphore {
    Turns() {
      super(ALONE, true);
    }

    void takeWithoutWaiting() {
      reducePermits(1);
    }
  }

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
    Bridge.run("Device.trim", () -> Native.trim(id));
    releaseHooks.runIfDue();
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

  public boolean isSameModelAs(DeviceContext other) {
    return name().equals(other.name()) && info.driverVersion().equals(other.info.driverVersion());
  }

  public boolean has(Protocol.Quirk quirk) {
    return info.quirks().contains(quirk);
  }

  public boolean hasUnifiedMemory() {
    return info.unifiedMemory() || info.kind() == Protocol.DeviceKind.CPU;
  }

  public Usage usage() {
    byte[] usage = Bridge.call("Device.usage", () -> Native.usage(id));
    return toUsage.apply(Protocol.Usage.read(new Decoder(usage)));
  }

  /** The most bytes that may be held on it. */
  public long budget() {
    return Math.min(CommandOptions.budget(), info.globalMemory());
  }

  /** A method's further background call waits for one of these, which bounds threads and memory. */
  public synchronized Semaphore backgroundCalls(String method) {
    Semaphore places = backgroundCalls.get(method);
    if (places == null) {
      places = new Semaphore(64, true);
      backgroundCalls.put(method, places, 0);
    }
    return places;
  }

  /**
   * Makes a native call that may need device memory. If that runs out, the call has had no effect.
   * It is then made again: alone with nothing idle, whenever another thread gives memory back, and
   * after a garbage collection.
   *
   * @param cause as {@link VirtualThreads#offCarrier} takes it
   * @param bytes the least that the call needs
   */
  public <T extends @Nullable Object> T call(
      String where, Object cause, long bytes, Supplier<T> work) {
    for (boolean collected = false; ; ) {
      long releases = holders.releases();
      try {
        return VirtualThreads.offCarrier(cause, () -> tryBesideOthers(work));
      } catch (Native.Failure failure) {
        if (failure.kind != FailureKind.SHORTAGE) {
          throw Bridge.exception(where, failure);
        }
        long patience = collected ? MemoryHolders.PATIENCE_NANOS : FIRST_PATIENCE_NANOS;
        if (holders.awaitRelease(releases, bytes, patience)) {
          continue;
        }
        if (collected) {
          String text = "%s. %s has %s. %s".formatted(failure.text, name(), usage(), TO_NEED_LESS);
          throw Bridge.exception(where, new Native.Failure(failure.kind, text, failure.status));
        }
        Resource.collect();
        collected = true;
      }
    }
  }

  /** As {@link #call}, for a call after which {@code holding} has that many more bytes. */
  public void take(String where, Object cause, long bytes, Holding holding, Supplier<?> work) {
    if (bytes == 0 || bytes > budget()) {
      Object unused = call(where, cause, bytes, work);
      return;
    }
    MemoryHolders.Holder holder = holders.announce(bytes);
    boolean taken = false;
    try {
      Object unused = call(where, cause, bytes, work);
      taken = true;
      holding.add(holder, bytes);
    } finally {
      holder.settle(taken);
    }
  }

  /** Takes a turn without waiting, for memory that is in use already and will soon be free. */
  public void extendTurn() {
    turns.takeWithoutWaiting();
  }

  public void endExtendedTurn() {
    turns.release();
  }

  private <T extends @Nullable Object> T tryBesideOthers(Supplier<T> work) {
    turns.acquireUninterruptibly();
    try {
      return work.get();
    } catch (Native.Failure failure) {
      if (failure.kind != FailureKind.SHORTAGE) {
        throw failure;
      }
    } finally {
      turns.release();
    }
    turns.acquireUninterruptibly(ALONE);
    try {
      Native.dropIdleMemory(id);
      return work.get();
    } finally {
      turns.release(ALONE);
    }
  }

  @Override
  public String toString() {
    return index + ": " + name() + (isIsolated() ? " (isolated)" : "");
  }
}
