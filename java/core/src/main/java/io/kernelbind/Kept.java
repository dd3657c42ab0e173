package io.kernelbind;

import io.kernelbind.internal.memory.Region;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A Java array that stays on the device for a {@link Parallel}'s lambdas, which then use that copy
 * and leave the array alone. Any thread may use it. On the JVM there is no copy, and it does
 * nothing.
 */
public final class Kept implements AutoCloseable {
  private final Object array;
  private final @Nullable DeviceArray<Object> copy;
  private final Consumer<Kept> forget;

  Kept(Object array, @Nullable DeviceArray<Object> copy, Consumer<Kept> forget) {
    this.array = array;
    this.copy = copy;
    this.forget = forget;
  }

  /** Gives the device what the Java array holds now. */
  public void upload() {
    if (copy != null) {
      copy.write(array);
    }
  }

  /** Gives the Java array what the device holds now. */
  public void download() {
    if (copy != null) {
      copy.read(array);
    }
  }

  /** Frees the copy, and downloads nothing. The array then travels with each call again. */
  @Override
  public void close() {
    forget.accept(this);
    if (copy != null) {
      copy.close();
    }
  }

  @Nullable Region region() {
    return copy == null ? null : copy.slice.region();
  }
}
