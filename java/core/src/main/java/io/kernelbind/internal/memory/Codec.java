package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves one Java value to and from device bytes. Immutable; it never moves a buffer's position. */
interface Codec {
  void write(Object value, ByteBuffer out, int at);

  Object read(ByteBuffer in, int at);

  /** Lists the numbers that a value at this offset is made of. */
  void describe(int at, List<Run> runs);

  /** Visits the arrays that {@link #write} would read. */
  default void forEachArray(Object value, Consumer<Object> action) {}

  /** Adjacent numbers of one width, from {@code start} to before {@code end}. */
  record Run(int start, int end, int width, boolean floating) {}

  /** An array of a fixed length. */
  record Sequence(String label, Class<?> elementType, Codec element, int length, int stride)
      implements Codec {
    @Override
    public void write(Object value, ByteBuffer out, int at) {
      if (Array.getLength(value) != length) {
        throw invalid(
            "%s has %s, but must have %s.",
            label, Checks.count(Array.getLength(value), "element"), length);
      }
      for (int i = 0; i < length; i++) {
        Object item = Array.get(value, i);
        if (item == null) {
          throw invalid("%s[%s] is null. Give it a value.", label, i);
        }
        element.write(item, out, at + i * stride);
      }
    }

    @Override
    public void forEachArray(Object value, Consumer<Object> action) {
      action.accept(value);
      if (value instanceof Object[] items) {
        Arrays.stream(items)
            .filter(Objects::nonNull)
            .forEach(item -> element.forEachArray(item, action));
      }
    }

    @Override
    public Object read(ByteBuffer in, int at) {
      Object array = Array.newInstance(elementType, length);
      for (int i = 0; i < length; i++) {
        Array.set(array, i, element.read(in, at + i * stride));
      }
      return array;
    }

    @Override
    public void describe(int at, List<Run> runs) {
      for (int i = 0; i < length; i++) {
        element.describe(at + i * stride, runs);
      }
    }
  }

  /** One component of a record, whose accessor takes and returns an Object. */
  record Component(String label, MethodHandle accessor, Codec codec, int offset) {}

  /** A record, whose constructor takes an array of Objects. */
  record Composite(MethodHandle constructor, List<Component> components) implements Codec {
    @Override
    public void write(Object value, ByteBuffer out, int at) {
      for (Component component : components) {
        Object part = invoke(component.accessor(), value);
        if (part == null) {
          throw invalid("%s is null. Give it a value.", component.label());
        }
        component.codec().write(part, out, at + component.offset());
      }
    }

    @Override
    public void forEachArray(Object value, Consumer<Object> action) {
      for (Component component : components) {
        Object part =
            component.codec() instanceof Element ? null : invoke(component.accessor(), value);
        if (part != null) {
          component.codec().forEachArray(part, action);
        }
      }
    }

    @Override
    public Object read(ByteBuffer in, int at) {
      Object[] parts = new Object[components.size()];
      for (int i = 0; i < parts.length; i++) {
        Component component = components.get(i);
        parts[i] = component.codec().read(in, at + component.offset());
      }
      return Objects.requireNonNull(invoke(constructor, parts));
    }

    @Override
    public void describe(int at, List<Run> runs) {
      components.forEach(component -> component.codec().describe(at + component.offset(), runs));
    }

    private static @Nullable Object invoke(MethodHandle handle, Object argument) {
      try {
        return (Object) handle.invokeExact(argument);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new UndeclaredThrowableException(e);
      }
    }
  }
}
