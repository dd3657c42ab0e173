package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Region.Path;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code MemorySegment} on JDK 22 and later, through reflection.
 *
 * <p>Native code cannot keep an arena open. So it is given an address only where nobody can close
 * the arena meanwhile; other segments are copied by Java, which checks.
 */
public final class Segments {
  private static final @Nullable Api API = Runtime.version().feature() >= 22 ? Api.find() : null;

  /** A larger segment of a shared arena is copied a window at a time, and takes no heap. */
  private static final long MOST_COPIED_AT_ONCE = 16 << 20;

  private Segments() {}

  public static boolean isSegment(Class<?> type) {
    return API != null && API.segment.isAssignableFrom(type);
  }

  public static Region region(Object segment, CallMode mode, boolean written) {
    Api api = Objects.requireNonNull(API);
    var contents = new View(api, segment);
    long start = (Long) invoke(api.address, segment);
    long bytes = (Long) invoke(api.byteSize, segment);
    boolean staysValid = api.staysValid(segment, mode, written);
    if ((Boolean) invoke(api.isNative, segment)) {
      Path copied =
          bytes > MOST_COPIED_AT_ONCE && !api.isConfined(segment) ? Path.INDIRECT : Path.COPY;
      return new Region(
          staysValid ? Path.ADDRESS : copied,
          Region.OFF_HEAP,
          start,
          bytes,
          Element.BYTE,
          contents);
    }
    Object array = ((Optional<?>) invoke(api.heapBase, segment)).orElse(null);
    array = array != null ? array : Native.hiddenArray(segment, false);
    return array == null
        ? new Region(Path.COPY, segment, start, bytes, Element.BYTE, contents)
        : Region.ofView(array, start, bytes, Element.BYTE, contents);
  }

  /** A direct buffer may be a view of a segment. */
  static boolean staysValid(Buffer direct, CallMode mode, boolean written) {
    if (API != null) {
      return API.staysValid(invoke(API.ofBuffer, null, direct), mode, written);
    }
    if (!isOpen(direct)) {
      throw new IllegalStateException("its arena has been closed");
    }
    return !isOfPreviewSegment(direct);
  }

  /** Before JDK 22 the API differs in each version, so such a buffer is always copied. */
  private static boolean isOfPreviewSegment(Buffer direct) {
    return Native.hiddenField(direct, Preview.SEGMENT) != null;
  }

  private static final class Preview {
    static final Field SEGMENT = find();

    private static Field find() {
      try {
        return Buffer.class.getDeclaredField("segment");
      } catch (NoSuchFieldException e) {
        throw new LinkageError("Buffer is not as JDK 17 to 21 made it", e);
      }
    }
  }

  static boolean isOpen(Buffer direct) {
    if (API != null) {
      return API.isOpen(invoke(API.ofBuffer, null, direct));
    }
    try {
      if (direct.hasRemaining() && isOfPreviewSegment(direct)) {
        Buffers.readFirst(direct);
      }
      return true;
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  private static Object invoke(Method method, @Nullable Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  private record View(Api api, Object segment) implements Region.Contents {
    @Override
    public void copyTo(Object array) {
      invoke(api.copyFrom, invoke(api.ofArray, null, array), segment);
    }

    @Override
    public Runnable prepareCopyFrom(Object array) {
      return () -> invoke(api.copyFrom, segment, invoke(api.ofArray, null, array));
    }

    @Override
    public void move(long offset, ByteBuffer window, boolean inward) {
      Object theirs = invoke(api.ofBuffer, null, window);
      Object part = invoke(api.asSlice, segment, offset, (long) window.remaining());
      invoke(api.copyFrom, inward ? part : theirs, inward ? theirs : part);
    }

    @Override
    public boolean isReadOnly() {
      return (Boolean) invoke(api.isReadOnly, segment);
    }

    @Override
    public boolean isOpen() {
      return api.isOpen(segment);
    }
  }

  private static final class Api {
    final Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
    final Method address = segment.getMethod("address");
    final Method byteSize = segment.getMethod("byteSize");
    final Method isNative = segment.getMethod("isNative");
    final Method isReadOnly = segment.getMethod("isReadOnly");
    final Method heapBase = segment.getMethod("heapBase");
    final Method scope = segment.getMethod("scope");
    final Method isAlive = scope.getReturnType().getMethod("isAlive");
    final Method isAccessibleBy = segment.getMethod("isAccessibleBy", Thread.class);
    final Method ofBuffer = segment.getMethod("ofBuffer", Buffer.class);
    final Method ofArray = segment.getMethod("ofArray", byte[].class);
    final Method asSlice = segment.getMethod("asSlice", long.class, long.class);
    final Method copyFrom = segment.getMethod("copyFrom", segment);

    private Api() throws ReflectiveOperationException {}

    static Api find() {
      try {
        return new Api();
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("MemorySegment is not as JDK 22 made it", e);
      }
    }

    boolean isConfined(Object memory) {
      return invoke(scope, memory).getClass().getName().endsWith(".ConfinedSession");
    }

    boolean isOpen(Object memory) {
      return (Boolean) invoke(isAlive, invoke(scope, memory));
    }

    /** The kind of arena shows only in the name of its scope's class. Others count as shared. */
    boolean staysValid(Object memory, CallMode mode, boolean written) {
      String kind = invoke(scope, memory).getClass().getName();
      if (kind.contains(".GlobalSession") || kind.endsWith(".ImplicitSession")) {
        return true;
      }
      if (!isOpen(memory)) {
        throw new IllegalStateException("its arena has been closed");
      }
      if (!(Boolean) invoke(isAccessibleBy, memory, Thread.currentThread())) {
        throw invalid("its arena is confined to another thread; use Arena.ofShared()");
      }
      boolean confined = isConfined(memory);
      if (confined && written && mode == CallMode.BACKGROUND) {
        throw invalid(
            "a background call cannot write memory that is confined to this thread; use"
                + " Arena.ofAuto() or Arena.ofShared()");
      }
      return confined && mode == CallMode.DIRECT;
    }
  }
}
