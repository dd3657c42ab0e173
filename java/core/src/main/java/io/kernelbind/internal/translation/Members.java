package io.kernelbind.internal.translation;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Element;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Uses fields and methods whatever their access, as the code that is translated does. */
final class Members {
  /** Null on a JVM that keeps no such count. */
  private static final @Nullable Field REDEFINITIONS =
      Stream.of(Class.class.getDeclaredFields())
          .filter(field -> field.getName().equals("classRedefinedCount"))
          .map(Members::unlocked)
          .findAny()
          .orElse(null);

  private Members() {}

  static <T extends AccessibleObject> T unlocked(T member) {
    Native.unlock(member);
    return member;
  }

  static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    return unlocked(owner.getDeclaredField(name));
  }

  static @Nullable Object get(Field field, @Nullable Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new LinkageError("it has been unlocked", e);
    }
  }

  static void set(Field field, Object holder, Object value) {
    try {
      field.set(holder, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError("it has been unlocked", e);
    }
  }

  static int redefinitions(Class<?> type) {
    return REDEFINITIONS == null ? 0 : (Integer) Objects.requireNonNull(get(REDEFINITIONS, type));
  }

  /** The bits of a boxed primitive. */
  static long bits(Object number) {
    return Objects.requireNonNull(Element.of(number.getClass())).bits(number);
  }

  /** Whether this thread is still running a class's static initialiser. */
  static boolean isInitialising(Class<?> type) {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>") && frame.getClassName().equals(type.getName())) {
        return true;
      }
    }
    return false;
  }
}
