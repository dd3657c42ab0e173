package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.BindingProxy;
import io.kernelbind.internal.lifetime.Disposables;
import io.kernelbind.internal.lifetime.Reserve;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes bindings, arrays and images on one device, and disposes of them all when it is closed. A
 * device array that a method returns joins the scope of the first argument that has one. Any thread
 * may use a scope.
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
    return own(drawing(() -> device.allocate(type, length)));
  }

  /** The same, for languages that do not widen an {@code int}. */
  public <A> DeviceArray<A> allocate(Class<A> type, int length) {
    return allocate(type, (long) length);
  }

  /** As {@link Device#allocateHost(Class, long)}. */
  public <A> HostArray<A> allocateHost(Class<A> type, long length) {
    return own(drawing(() -> device.allocateHost(type, length)));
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
    return own(drawing(() -> device.upload(values)));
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

  /** Disposes of its members, the latest first. Any thread may call it, any number of times. */
  public void dispose() {
    members.close();
    if (reserved != null) {
      reserved.resource().dispose();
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

  private <T extends DeviceArray<?>> T own(T array) {
    array.slice.join(members, array::dispose);
    return array;
  }
}
