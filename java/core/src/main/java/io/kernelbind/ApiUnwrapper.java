package io.kernelbind;

import io.kernelbind.internal.binding.Unwrapper;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Image;
import io.kernelbind.internal.telemetry.Snapshot;

/** Shows the binding layer what lies behind this package's objects. */
enum ApiUnwrapper implements Unwrapper {
  INSTANCE;

  @Override
  public Wrapped arg(Arg arg) {
    return arg.wrapped;
  }

  @Override
  public Protocol.Range range(Range range) {
    return range.encoded;
  }

  @Override
  public Protocol.SamplerMode sampler(Sampler sampler) {
    return sampler.encode();
  }

  @Override
  public long bytes(Local local, DataType element) {
    return local.bytesOf(element);
  }

  @Override
  public boolean isDeviceArray(Class<?> type) {
    return type == DeviceArray.class || type == HostArray.class;
  }

  @Override
  public ArraySlice<?> deviceArray(Object array) {
    return ((DeviceArray<?>) array).slice;
  }

  @Override
  public boolean isImage(Class<?> type) {
    return type == DeviceImage.class;
  }

  @Override
  public Image image(Object image) {
    return ((DeviceImage) image).image;
  }

  @Override
  public Class<?> bindingType() {
    return Binding.class;
  }

  @Override
  public Object profile(Snapshot snapshot) {
    return new Profile(snapshot);
  }

  @Override
  public Object wrap(ArraySlice<?> slice) {
    Device device = Device.of(slice.allocation.device);
    return slice.isHostArray() ? new HostArray<>(device, slice) : new DeviceArray<>(device, slice);
  }

  @Override
  public boolean isHostArray(Class<?> type) {
    return type == HostArray.class;
  }

  @Override
  public Protocol.Range range(long[] size) {
    return Range.sized(size).encoded;
  }
}
