package io.kernelbind.samples.mjpeg;

import io.kernelbind.Device;
import io.kernelbind.Profile;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Three ways for threads to come by a binding. All are safe, and none leaks. */
final class Bindings implements AutoCloseable {
  /** What gets a binding of its own. */
  enum Scope {
    FRAME,
    THREAD,
    SHARED
  }

  private final List<Device> devices;
  private final Scope scope;
  private final Consumer<Profile> profiles;
  private final Map<Thread, Dct> byThread = new ConcurrentHashMap<>();

  /** Bound in every scope, so that the kernels are built before the first frame. */
  private final Dct shared;

  Bindings(List<Device> devices, Scope scope, Consumer<Profile> profiles) {
    this.devices = devices;
    this.scope = scope;
    this.profiles = profiles;
    this.shared = bind();
  }

  /** Encodes a frame on the calling thread. */
  ByteBuffer encode(Workspace frame) {
    return switch (scope) {
      case SHARED -> frame.encode(shared);
      case THREAD -> frame.encode(byThread.computeIfAbsent(Thread.currentThread(), t -> bind()));
      case FRAME -> {
        try (Dct dct = bind()) {
          ByteBuffer jpeg = frame.encode(dct);
          profiles.accept(dct.profile());
          yield jpeg;
        }
      }
    };
  }

  private Dct bind() {
    return Device.bind(devices, Dct.class);
  }

  @Override
  public void close() {
    byThread.values().forEach(this::dispose);
    dispose(shared);
  }

  private void dispose(Dct dct) {
    profiles.accept(dct.profile());
    dct.dispose();
  }
}
