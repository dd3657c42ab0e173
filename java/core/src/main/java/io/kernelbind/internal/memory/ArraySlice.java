package io.kernelbind.internal.memory;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Disposables;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A device array or a host array, or a part of one. */
public final class ArraySlice<A> {
  public final Allocation allocation;
  public final ArrayType<A> type;
  public final long length;

  /** In bytes, from the start of the allocation. */
  public final long offset;

  private final @Nullable ArraySlice<A> parent;

  /** The whole array, if this is it or stands for it. */
  private @Nullable ArraySlice<A> owner;

  /** Null for a device array. */
  private final @Nullable HostViews views;

  private volatile @Nullable ByteBuffer view;
  private volatile boolean disposed;
  private volatile boolean hasParts;

  /** Counts the disposals that have ended other slices of this allocation. */
  private final AtomicLong cuts;

  /** The count at which its ancestors were last seen open, so that few uses need look at them. */
  private volatile long checkedAt = -1;

  /** Allocates an array. Unless it is {@code zeroed}, it holds whatever its memory last held. */
  public ArraySlice(
      DeviceContext device, ArrayType<A> type, long length, boolean onHost, boolean zeroed) {
    long bytes =
        Checks.product(Checks.atLeast(0, length, "the length"), type.stride(), "the array");
    CommandOptions options = CommandOptions.fromSettings();
    var contents = new Protocol.Contents.Array(bytes, onHost, zeroed, options.transfer());
    this.allocation =
        Allocation.of(device, options, describe(onHost, type, length), contents, bytes);
    this.views = onHost ? new HostViews(device.id, allocation.key, bytes) : null;
    this.type = type;
    this.length = length;
    this.offset = 0;
    this.parent = null;
    this.owner = this;
    this.cuts = new AtomicLong();
  }

  /** A part of {@code parent}, which dies with it. */
  public ArraySlice(ArraySlice<A> parent, long from, long length) {
    parent.hasParts = true;
    this.cuts = parent.cuts;
    this.offset = parent.region(from, length).start;
    this.allocation = parent.allocation;
    this.views = parent.views;
    this.type = parent.type;
    this.length = length;
    this.parent = parent;
  }

  /** The first elements, as a part that stands for the whole. */
  public ArraySlice<A> truncated(long length) {
    if (owner == null || views != null) {
      throw Checks.invalid("DeviceArray.truncate: the %s is a slice or a host array", this);
    }
    var first = new ArraySlice<>(this, 0, length);
    first.owner = owner;
    return first;
  }

  public boolean isHostArray() {
    return views != null;
  }

  /** An array leaves the scope that it was in. A part has no say in that. */
  public void join(Disposables scope, AutoCloseable closer) {
    Disposables former = allocation.scope;
    if (former != null) {
      leave(former);
    }
    scope.add(owner == null ? this : owner, closer, allocation.resource);
    if (owner != null) {
      allocation.scope = scope;
    }
  }

  /** Returns whether it was in that scope. */
  public boolean leave(Disposables scope) {
    boolean left = scope.remove(owner == null ? this : owner);
    if (left && owner != null) {
      allocation.scope = null;
    }
    return left;
  }

  public Region region() {
    return region(0, length);
  }

  public Region region(long from, long count) {
    checkOpen();
    Checks.within(from, count, length, "the device array");
    return Region.onDevice(allocation, offset + from * type.stride(), count * type.stride());
  }

  private void checkOpen() {
    long now = cuts.get();
    for (ArraySlice<A> slice = this; slice != null; slice = slice.parent) {
      if (slice.disposed) {
        throw new IllegalStateException("the " + slice + " has been disposed");
      }
      if (slice.checkedAt == now) {
        break;
      }
    }
    if (checkedAt != now) {
      checkedAt = now;
    }
  }

  /** A new buffer over a host array's own memory. */
  public ByteBuffer view() {
    long bytes = region().bytes;
    if (bytes > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          bytes + " bytes are more than a ByteBuffer holds; take the bytes of slices");
    }
    allocation.damage.giveUp();
    ByteBuffer kept = view;
    if (kept == null) {
      kept = Objects.requireNonNull(views).open(offset, (int) bytes);
      view = kept;
    }
    return kept.duplicate().order(ByteOrder.nativeOrder());
  }

  public void dispose() {
    disposed = true;
    view = null;
    if (hasParts) {
      cuts.incrementAndGet();
    }
    if (parent == null) {
      allocation.dispose();
      if (views != null) {
        views.orphan();
      }
    } else if (owner != null) {
      owner.dispose();
    }
  }

  private static String describe(boolean onHost, ArrayType<?> type, long length) {
    return (onHost ? "HostArray<" : "DeviceArray<")
        + type.type().getSimpleName()
        + "> of "
        + Checks.count(length, "element");
  }

  @Override
  public String toString() {
    return describe(views != null, type, length);
  }
}
