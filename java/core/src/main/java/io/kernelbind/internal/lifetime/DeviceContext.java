package io.kernelbind.internal.lifetime;

import io.kernelbind.Usage;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.FailureKind;
import io.kernelbind.internal.jni.Protocol.Properties;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One device as the library sees it: what it is, how busy it is, and whose turn it is. */
public final class DeviceContext {
  /** A turn on the device that leaves none for anybody else. */
  private static final int ALONE = 1 << 30;

  private static volatile List<DeviceContext> all = List.of();

  public final int index;
  public final Properties info;
  public final Set<String> extensions;

  /** The calls and batches under way, of all bindings. */
  public final AtomicInteger load = new AtomicInteger();

  /** A further background call waits for one of these, which bounds their threads and memory. */
  public final Semaphore backgroundCalls = new Semaphore(64, true);

  private final Turns turns = new Turns();
  private final Function<Protocol.Usage, Usage> toUsage;

  /** Fair, so that new calls cannot starve one that waits to be alone. */
  private static final class Turns extends Semaphore {
    Turns() {
      super(ALONE, true);
    }

    void takeWithoutWaiting() {
      reducePermits(1);
    }
  }

  private DeviceContext(int index, Properties info, Function<Protocol.Usage, Usage> toUsage) {
    var names = new TreeSet<>(Arrays.asList(info.extensions().split("\\s+", -1)));
    names.remove("");
    this.index = index;
    this.info = info;
    this.extensions = Collections.unmodifiableSet(names);
    this.toUsage = toUsage;
  }

  /** Makes the contexts of the devices that were found. */
  public static List<DeviceContext> open(
      List<Properties> found, Function<Protocol.Usage, Usage> toUsage) {
    all =
        IntStream.range(0, found.size())
            .mapToObj(index -> new DeviceContext(index, found.get(index), toUsage))
            .toList();
    return all;
  }

  public static List<DeviceContext> all() {
    return all;
  }

  public String name() {
    return info.name();
  }

  public boolean hasUnifiedMemory() {
    return info.unifiedMemory() || info.kind() == Protocol.DeviceKind.CPU;
  }

  public Usage usage() {
    byte[] usage = Bridge.call("Device.usage", () -> Native.usage(index));
    return toUsage.apply(Protocol.Usage.read(new Decoder(usage)));
  }

  /**
   * Makes a native call that may need device memory. If that runs out, the call has had no effect.
   * It is then made again alone with nothing idle, and once more after a garbage collection.
   */
  public <T extends @Nullable Object> T call(String where, Supplier<T> work) {
    return Bridge.call(where, () -> tryBesideOthers(work));
  }

  /** Takes a further turn from inside {@link #call}, for memory that stays in use after it. */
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
      rethrowUnlessShortage(failure);
    } finally {
      turns.release();
    }
    turns.acquireUninterruptibly(ALONE);
    try {
      return tryAlone(work);
    } finally {
      turns.release(ALONE);
    }
  }

  private <T extends @Nullable Object> T tryAlone(Supplier<T> work) {
    for (boolean collected = false; ; collected = true) {
      try {
        Native.dropIdleMemory(index);
        return work.get();
      } catch (Native.Failure failure) {
        rethrowUnlessShortage(failure);
        if (collected) {
          String text = failure.text + ". " + name() + " has " + usage();
          throw new Native.Failure(failure.kind, text, failure.status);
        }
        Resource.collect();
      }
    }
  }

  private static void rethrowUnlessShortage(Native.Failure failure) {
    if (failure.kind != FailureKind.SHORTAGE) {
      throw failure;
    }
  }

  @Override
  public String toString() {
    return index + ": " + name();
  }
}
