package io.kernelbind.internal.binding;

import io.kernelbind.Arg;
import io.kernelbind.DataType;
import io.kernelbind.Local;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Image;
import org.jspecify.annotations.Nullable;

/**
 * Shows what lies behind the API's objects. The API supplies it, so that this layer needs neither
 * their hidden members nor the classes that lead back to a device.
 */
public interface Unwrapper {
  /** The contents of an {@link Arg}. */
  record Wrapped(Object value, @Nullable Access access, boolean unchecked) {}

  Wrapped arg(Arg arg);

  Protocol.Range range(Range range);

  Protocol.SamplerMode sampler(Sampler sampler);

  long bytes(Local local, DataType element);

  boolean isDeviceArray(Class<?> type);

  ArraySlice<?> deviceArray(Object array);

  boolean isImage(Class<?> type);

  Image image(Object image);
}
