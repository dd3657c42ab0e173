package com.aparapi;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of a kernel's class that hold arrays, for what plain Java must do to them. */
final class ArrayFields {
  private static final ClassValue<ArrayFields> KNOWN =
      new ClassValue<>() {
        @Override
        protected ArrayFields computeValue(Class<?> type) {
          return new ArrayFields(type);
        }
      };

  private final List<Field> shared = new ArrayList<>();
  private final List<Field> own = new ArrayList<>();
  private boolean hasLocal;

  private ArrayFields(Class<?> kernel) {
    for (Class<?> type = kernel; type != Kernel.class; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Marks.isLocal(field)) {
          hasLocal = true;
        } else if (field.getType().isArray() && !Modifier.isStatic(field.getModifiers())) {
          (Marks.isPrivate(field) ? own : shared).add(field);
        }
      }
    }
  }

  static ArrayFields of(Kernel kernel) {
    return KNOWN.get(kernel.getClass());
  }

  boolean hasLocal() {
    return hasLocal;
  }

  /** Gives a clone private arrays of its own. */
  void separate(Kernel clone) {
    for (Field field : own) {
      Object old = read(field, clone);
      int had = old == null ? 0 : Array.getLength(old);
      int length = Math.max(had, new Marks().lengthOf(field));
      Object array = Array.newInstance(field.getType().getComponentType(), length);
      if (old != null) {
        System.arraycopy(old, 0, array, 0, had);
      }
      write(field, clone, array);
    }
  }

  /** Gives an array of one element to each field that holds one of these and may change. */
  void shrink(Kernel kernel, Set<Object> arrays) {
    for (Field field : shared) {
      Class<?> element = field.getType().getComponentType();
      if (element.isPrimitive()
          && !Modifier.isFinal(field.getModifiers())
          && arrays.contains(read(field, kernel))) {
        write(field, kernel, Array.newInstance(element, 1));
      }
    }
  }

  private static @Nullable Object read(Field field, Kernel kernel) {
    try {
      field.setAccessible(true);
      return field.get(kernel);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read " + field, e);
    }
  }

  private static void write(Field field, Kernel kernel, Object array) {
    try {
      field.set(kernel, array);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot assign " + field, e);
    }
  }
}
