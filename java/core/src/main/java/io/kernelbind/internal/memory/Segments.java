package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.memory.Region.Path;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code MemorySegment} on JDK 22 and later, through reflection.
 *
 * <p>Native code cannot keep an arena open. So it is given an address only where nobody can close
 * the arena meanwhile; other segments are copied by Java, which checks.
 */
public final class Segments {
  private static final boolean PRESENT = Runtime.version().feature() >= 22;

  /** A larger segment of a shared arena is copied a window at a time, and takes no heap. */
  private static final long MOST_COPIED_AT_ONCE = 16 << 20;

  private Segments() {}

  public static boolean isSegment(Class<?> type) {
    return PRESENT && Api.SEGMENT.isAssignableFrom(type);
  }

  public static Region region(Object segment, Mode mode, boolean written) {
    var contents = new View(segment);
    long start = (Long) invoke(Api.ADDRESS, segment);
    long bytes = (Long) invoke(Api.BYTE_SIZE, segment);
    boolean staysValid = contents.staysValid(mode, written);
    if ((Boolean) invoke(Api.IS_NATIVE, segment)) {
      Path copied =
          bytes > MOST_COPIED_AT_ONCE && !contents.isConfined() ? Path.INDIRECT : Path.COPY;
      Path path = staysValid ? Path.ADDRESS : copied;
      return new Region(path, Region.OFF_HEAP, start, bytes, Element.BYTE, contents);
    }
    Object array = ((Optional<?>) invoke(Api.HEAP_BASE, segment)).orElse(null);
    array = array != null ? array : Native.hiddenArray(segment, false);
    return array == null
        ? new Region(Path.COPY, segment, start, bytes, Element.BYTE, contents)
        : Region.ofView(array, start, bytes, Element.BYTE, contents);
  }

  /** A direct buffer may be a view of a segment. */
  static boolean staysValid(Buffer direct, Mode mode, boolean written) {
    if (PRESENT) {
      return View.of(direct).staysValid(mode, written);
    }
    if (!isOpen(direct)) {
      throw new IllegalStateException("its arena has been closed");
    }
    return !isOfPreviewSegment(direct);
  }

  /** Before JDK 22 the API differs in each version, so such a buffer is always copied. */
  private static boolean isOfPreviewSegment(Buffer direct) {
    try {
      return Preview.SEGMENT.get(direct) != null;
    } catch (IllegalAccessException e) {
      throw new LinkageError("it has been unlocked", e);
    }
  }

  private static final class Preview {
    static final Field SEGMENT = find();

    private static Field find() {
      try {
        Field segment = Buffer.class.getDeclaredField("segment");
        Native.unlock(segment);
        return segment;
      } catch (NoSuchFieldException e) {
        throw new LinkageError("Buffer is not as JDK 17 to 21 made it", e);
      }
    }
  }

  static boolean isOpen(Buffer direct) {
    if (PRESENT) {
      return View.of(direct).isOpen();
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

  private record View(Object segment) implements Region.Contents {
    static View of(Buffer buffer) {
      return new View(invoke(Api.OF_BUFFER, null, buffer));
    }

    @Override
    public void copyTo(Object array) {
      move(0, ByteBuffer.wrap((byte[]) array), null, false);
    }

    @Override
    public Runnable prepareCopyFrom(Object array) {
      return () -> move(0, ByteBuffer.wrap((byte[]) array), null, true);
    }

    @Override
    public void move(long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward) {
      Object theirs = of(window).segment;
      Object part = invoke(Api.AS_SLICE, segment, offset, (long) window.remaining());
      invoke(Api.COPY_FROM, inward ? part : theirs, inward ? theirs : part);
    }

    @Override
    public boolean isReadOnly() {
      return (Boolean) invoke(Api.IS_READ_ONLY, segment);
    }

    @Override
    public boolean isOpen() {
      return (Boolean) invoke(Api.IS_ALIVE, invoke(Api.SCOPE, segment));
    }

    boolean isConfined() {
      return kind().endsWith(".ConfinedSession");
    }

    /** The kind of arena shows only in the name of its scope's class. Others count as shared. */
    private String kind() {
      return invoke(Api.SCOPE, segment).getClass().getName();
    }

    boolean staysValid(Mode mode, boolean written) {
      String kind = kind();
      if (kind.contains(".GlobalSession") || kind.endsWith(".ImplicitSession")) {
        return true;
      }
      if (!isOpen()) {
        throw new IllegalStateException("its arena has been closed");
      }
      if (!(Boolean) invoke(Api.IS_ACCESSIBLE_BY, segment, Thread.currentThread())) {
        throw invalid("its arena is confined to another thread; use Arena.ofShared()");
      }
      if (isConfined() && written && mode == Mode.BACKGROUND) {
        throw invalid(
            "a background call cannot write memory that is confined to this thread; use"
                + " Arena.ofAuto() or Arena.ofShared()");
      }
      return isConfined() && mode == Mode.DIRECT;
    }
  }

  /** Is loaded only where the JDK has them all. */
  private static final class Api {
    static final Class<?> SEGMENT =
        Class.forName(Object.class.getModule(), "java.lang.foreign.MemorySegment");
    static final Method ADDRESS = find(SEGMENT, "address");
    static final Method BYTE_SIZE = find(SEGMENT, "byteSize");
    static final Method IS_NATIVE = find(SEGMENT, "isNative");
    static final Method IS_READ_ONLY = find(SEGMENT, "isReadOnly");
    static final Method HEAP_BASE = find(SEGMENT, "heapBase");
    static final Method SCOPE = find(SEGMENT, "scope");
    static final Method IS_ALIVE = find(SCOPE.getReturnType(), "isAlive");
    static final Method IS_ACCESSIBLE_BY = find(SEGMENT, "isAccessibleBy", Thread.class);
    static final Method OF_BUFFER = find(SEGMENT, "ofBuffer", Buffer.class);
    static final Method AS_SLICE = find(SEGMENT, "asSlice", long.class, long.class);
    static final Method COPY_FROM = find(SEGMENT, "copyFrom", SEGMENT);

    private static Method find(Class<?> type, String name, Class<?>... parameters) {
      try {
        return type.getMethod(name, parameters);
      } catch (NoSuchMethodException e) {
        throw new LinkageError("MemorySegment is not as JDK 22 made it", e);
      }
    }
  }
}
