package io.kernelbind.internal.memory;

import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Disposables;
import io.kernelbind.internal.lifetime.Resource;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** The native memory behind an array with all its slices, or behind an image. */
public final class Allocation {
  /** What even the smallest costs a driver, roughly. */
  static final long LEAST_WEIGHT = 16 << 10;

  public final DeviceContext device;
  public final CommandOptions options;
  public final long key;
  public final long bytes;

  /** Where a host array lies. Zero for anything else. */
  final long address;

  /** What failed calls have left of it. */
  public final Damage damage = new Damage();

  /** The scope that it is in, which results that are computed from it join. */
  public volatile @Nullable Disposables scope;

  public final Resource resource;

  private Allocation(
      DeviceContext device,
      CommandOptions options,
      String what,
      long key,
      long bytes,
      boolean onHost) {
    this.device = device;
    this.options = options;
    this.key = key;
    this.bytes = bytes;
    this.address = onHost && bytes > 0 ? Native.hostAddress(device.id, key) : 0;
    Runnable free =
        () -> {
          Native.free(device.id, key);
          device.releaseHooks.runIfDue();
        };
    this.resource = Resource.open(this, what, Math.max(bytes, LEAST_WEIGHT), free);
    device.releaseHooks.contextMayBeNew();
  }

  /** Allocates an array or an image. {@code what} is what messages call it. */
  public static Allocation of(
      DeviceContext device,
      CommandOptions options,
      String what,
      Protocol.Contents contents,
      long bytes) {
    boolean onHost = contents instanceof Protocol.Contents.Array array && array.onHost();
    Resource.makeRoom(device);
    return device.make(
        what,
        new Protocol.Call.Allocate(contents, device.claimant()),
        key -> new Allocation(device, options, what, key, bytes, onHost),
        key -> Native.free(device.id, key));
  }

  public boolean isOnHost() {
    return address != 0;
  }

  public boolean isDisposed() {
    return resource.isDisposed();
  }

  public void dispose() {
    try {
      resource.dispose();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
