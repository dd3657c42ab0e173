package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.BindingProxy;
import io.kernelbind.internal.lifetime.Disposables;
import io.kernelbind.internal.lifetime.Reserve;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes bindings, arrays and images on one device, and disposes of them all when it is closed,
 * together with whatever was {@linkplain #add added}. A device array that a method returns joins
 * the scope of the first argument that has one. Any thread may use a scope.
 *
 * <p>To a {@link LeakWatch}, a member is as old as its scope. So an object that binds or allocates
 * at first use should do so in a scope that it makes in its constructor.
 */
public final class Scope implements AutoCloseable {
  private final Device device;
  private final Disposables members = new Disposables();

  private final Reserve.@Nullable Open reserved;

  Scope(Device device, long bytes) {
    this.device = device;
    this.reserved = bytes == 0 ? null : Reserve.open(device.context, bytes, this);
  }

  /** As {@link Device#bind(Class)}. */
  public <T extends Binding> T bind(Class<T> type) {
    return own(device.bind(type));
  }

  /** As {@link Device#bind(Class, Program)}. */
  public <T extends Binding> T bind(Class<T> type, Program program) {
    return own(device.bind(type, program));
  }

  /** As {@link Device#load}. */
  public Kernels load(Program program) {
    Kernels kernels = device.load(program);
    members.add(kernels, kernels::dispose, kernels.session.resource);
    return kernels;
  }

  /** As {@link Device#allocate(Class, long)}. */
  public <A> DeviceArray<A> allocate(Class<A> type, long length) {
    return add(drawing(() -> device.allocate(type, length)));
  }

  /** The same, for languages that do not widen an {@code int}. */
  public <A> DeviceArray<A> allocate(Class<A> type, int length) {
    return allocate(type, (long) length);
  }

  /** As {@link Device#allocate(Class, long, DataType)}. */
  public <A> DeviceArray<A> allocate(Class<A> type, long length, DataType layout) {
    return add(drawing(() -> device.allocate(type, length, layout)));
  }

  /** As {@link Device#allocateUninitialized}. */
  public <A> DeviceArray<A> allocateUninitialized(Class<A> type, long length) {
    return add(drawing(() -> device.allocateUninitialized(type, length)));
  }

  /** As {@link Device#allocateHost(Class, long)}. */
  public <A> HostArray<A> allocateHost(Class<A> type, long length) {
    return add(drawing(() -> device.allocateHost(type, length)));
  }

  /** The same, for languages that do not widen an {@code int}. */
  public <A> HostArray<A> allocateHost(Class<A> type, int length) {
    return allocateHost(type, (long) length);
  }

  /** As {@link Device#allocateImage}. */
  public DeviceImage allocateImage(
      DeviceImage.Shape shape, DeviceImage.Order order, DeviceImage.Channel channel) {
    DeviceImage image = drawing(() -> device.allocateImage(shape, order, channel));
    members.add(image, image::dispose, image.image.allocation().resource);
    return image;
  }

  /** As {@link Device#upload}. */
  public <A> DeviceArray<A> upload(A values) {
    return add(drawing(() -> device.upload(values)));
  }

  /**
   * Takes in anything that can be closed, and returns it. A device array leaves the scope that it
   * was in.
   *
   * @throws IllegalStateException if this scope has been closed, after closing the member
   */
  public <T extends AutoCloseable> T add(T member) {
    return addTo(members, member);
  }

  /**
   * As {@link #add}, to the scope that an array or its slice is in, if any. A library does that
   * with what it computes from the array.
   */
  public static <T extends AutoCloseable> T addBeside(DeviceArray<?> array, T member) {
    Disposables scope = Checks.given(array, "the array").slice.allocation.scope;
    return scope == null ? member : addTo(scope, member);
  }

  private static <T extends AutoCloseable> T addTo(Disposables scope, T member) {
    if (Checks.given(member, "what is to be added") instanceof DeviceArray<?> array) {
      array.slice.join(scope, array);
    } else {
      scope.add(member, member, null);
    }
    return member;
  }

  /**
   * Takes a member out of this scope, and returns it. The caller must then dispose of it.
   *
   * @throws IllegalArgumentException if it is not in this scope
   */
  public <T extends AutoCloseable> T keep(T member) {
    Checks.given(member, "what is to be kept");
    if (!(member instanceof DeviceArray<?> array
        ? array.slice.leave(members)
        : members.remove(member))) {
      throw Checks.invalid("Scope.keep: the %s is a slice, or is not in this scope", member);
    }
    return member;
  }

  /**
   * Disposes of its members, the latest first. Any thread may call it, any number of times. If a
   * member throws, the rest are closed first, and a checked exception becomes the cause of a {@link
   * KernelbindException}.
   */
  public void dispose() {
    try {
      members.close();
    } finally {
      if (reserved != null) {
        reserved.resource().dispose();
      }
    }
  }

  /** The same as {@link #dispose}. */
  @Override
  public void close() {
    dispose();
  }

  private <T> T drawing(Supplier<T> make) {
    return reserved == null ? make.get() : reserved.reserve().drawOn(make);
  }

  private <T extends Binding> T own(T binding) {
    members.add(binding, binding::dispose, BindingProxy.session(binding).resource);
    return binding;
  }
}
