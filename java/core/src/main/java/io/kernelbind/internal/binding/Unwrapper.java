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
import io.kernelbind.internal.telemetry.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Shows what lies behind the API's objects. The API supplies it, so that this layer needs neither
 * their hidden members nor the classes that lead back to a device.
 */
public interface Unwrapper {
  /** The contents of an {@link Arg}. The halo is negative unless it is split. */
  record Wrapped(Object value, @Nullable Access access, boolean unchecked, int halo) {
    /** The value of a null pointer. */
    public static final Object NONE = new Object();

    public static Wrapped plain(Object value) {
      return new Wrapped(value, null, false, -1);
    }
  }

  /** For any argument, in an {@link Arg} or not. */
  default Wrapped unwrap(Object given) {
    return given instanceof Arg arg ? arg(arg) : Wrapped.plain(given);
  }

  Class<?> bindingType();

  Object profile(Snapshot snapshot);

  /** The device array or host array for a slice. */
  Object wrap(ArraySlice<?> slice);

  boolean isHostArray(Class<?> type);

  Protocol.Range range(long[] size);

  Wrapped arg(Arg arg);

  Protocol.Range range(Range range);

  Protocol.SamplerMode sampler(Sampler sampler);

  long bytes(Local local, DataType element);

  boolean isDeviceArray(Class<?> type);

  ArraySlice<?> deviceArray(Object array);

  boolean isImage(Class<?> type);

  Image image(Object image);
}
