package io.kernelbind.internal.translation;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Where a kernel finds shared data: a parameter, a static field, a constant, or a field of the
 * object at another place. It changes only while it is being translated.
 */
final class Place {
  /** Stands for what is not known yet, or lies behind an object of another class. */
  static final Object ABSENT = new Object();

  /** The same for the same place of any translation. */
  final String path;

  final Class<?> type;
  final int parent;
  final @Nullable Field field;

  /** Null unless it is one certain object. */
  final @Nullable Object constant;

  /** In order, the kinds that the code is ready for. Null if it holds a primitive or a constant. */
  int @Nullable [] kinds;

  boolean isPooled;

  /** Whether the elements of its array travel as one block. */
  boolean isBlock;

  Place(String path, Class<?> type, int parent, @Nullable Field field, @Nullable Object constant) {
    this.path = path;
    this.type = type;
    this.parent = parent;
    this.field = field;
    this.constant = constant;
  }

  /** What is here now, given what is at the earlier places. Not for a parameter. */
  @Nullable Object read(@Nullable Object[] earlier) {
    if (field == null) {
      return constant;
    }
    Object holder = parent < 0 ? null : earlier[parent];
    return parent < 0 || field.getDeclaringClass().isInstance(holder)
        ? Members.get(field, holder)
        : ABSENT;
  }
}
