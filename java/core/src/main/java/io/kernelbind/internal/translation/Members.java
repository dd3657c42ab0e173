package io.kernelbind.internal.translation;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Element;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Uses fields and methods whatever their access, as the code that is translated does. */
final class Members {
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
