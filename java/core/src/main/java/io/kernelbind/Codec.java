package io.kernelbind;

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
sealed interface Codec {
  void write(Object value, ByteBuffer out, int at);

  Object read(ByteBuffer in, int at);

  /** Lists the numbers that a value at this offset is made of. */
  void describe(int at, List<Run> runs);

  /** Visits the arrays that {@link #write} would read. */
  default void forEachArray(Object value, Consumer<Object> action) {}

  /** Adjacent numbers of one width, from {@code start} to before {@code end}. */
  record Run(int start, int end, int width, boolean floating) {}

  /** A boxed primitive. */
  enum Primitive implements Codec {
    BOOLEAN(boolean.class, 1),
    BYTE(byte.class, 1),
    SHORT(short.class, 2),
    CHAR(char.class, 2),
    INT(int.class, 4),
    LONG(long.class, 8),
    FLOAT(float.class, 4),
    DOUBLE(double.class, 8);

    private final Class<?> type;
    final int size;

    Primitive(Class<?> type, int size) {
      this.type = type;
      this.size = size;
    }

    static Primitive of(Class<?> type) {
      for (Primitive primitive : values()) {
        if (primitive.type == type) {
          return primitive;
        }
      }
      throw new IllegalArgumentException(type + " is not a primitive.");
    }

    @Override
    public void write(Object value, ByteBuffer out, int at) {
      switch (this) {
        case BOOLEAN -> out.put(at, (Boolean) value ? (byte) 1 : (byte) 0);
        case BYTE -> out.put(at, (Byte) value);
        case SHORT -> out.putShort(at, (Short) value);
        case CHAR -> out.putChar(at, (Character) value);
        case INT -> out.putInt(at, (Integer) value);
        case LONG -> out.putLong(at, (Long) value);
        case FLOAT -> out.putFloat(at, (Float) value);
        case DOUBLE -> out.putDouble(at, (Double) value);
      }
    }

    @Override
    public Object read(ByteBuffer in, int at) {
      return switch (this) {
        case BOOLEAN -> in.get(at) != 0;
        case BYTE -> in.get(at);
        case SHORT -> in.getShort(at);
        case CHAR -> in.getChar(at);
        case INT -> in.getInt(at);
        case LONG -> in.getLong(at);
        case FLOAT -> in.getFloat(at);
        case DOUBLE -> in.getDouble(at);
      };
    }

    @Override
    public void describe(int at, List<Run> runs) {
      boolean floating = this == FLOAT || this == DOUBLE;
      int start = at;
      if (!runs.isEmpty()) {
        Run last = runs.get(runs.size() - 1);
        if (last.end() == at && last.width() == size && last.floating() == floating) {
          start = runs.remove(runs.size() - 1).start();
        }
      }
      runs.add(new Run(start, at + size, size, floating));
    }
  }

  /** An array of a fixed length. */
  record Sequence(String label, Class<?> elementType, Codec element, int length, int stride)
      implements Codec {
    @Override
    public void write(Object value, ByteBuffer out, int at) {
      if (Array.getLength(value) != length) {
        throw new IllegalArgumentException(
            "%s has %s elements, but must have %s."
                .formatted(label, Array.getLength(value), length));
      }
      for (int i = 0; i < length; i++) {
        Object item = Array.get(value, i);
        if (item == null) {
          throw new IllegalArgumentException(label + "[" + i + "] is null. Give it a value.");
        }
        element.write(item, out, at + i * stride);
      }
    }

    @Override
    public void forEachArray(Object value, Consumer<Object> action) {
      action.accept(value);
      if (value instanceof Object[] items) {
        Arrays.stream(items).filter(Objects::nonNull).forEach(item -> element.forEachArray(item, action));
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
          throw new IllegalArgumentException(component.label() + " is null. Give it a value.");
        }
        component.codec().write(part, out, at + component.offset());
      }
    }

    @Override
    public void forEachArray(Object value, Consumer<Object> action) {
      for (Component component : components) {
        Object part = component.codec() instanceof Primitive ? null : invoke(component.accessor(), value);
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
