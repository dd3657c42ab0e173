package com.aparapi;

import io.kernelbind.Placement;
import io.kernelbind.Placement.Home;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** What the annotations and suffixes of a kernel's members mean. */
final class Marks implements Placement.Rule {
  static boolean isLocal(Field field) {
    return field.getType().isArray()
        && (field.isAnnotationPresent(Kernel.Local.class)
            || field.getName().endsWith(Kernel.LOCAL_SUFFIX));
  }

  static boolean isPrivate(Field field) {
    return field.getType().isArray()
        && (field.isAnnotationPresent(Kernel.PrivateMemorySpace.class)
            || field.getName().contains(Kernel.PRIVATE_SUFFIX));
  }

  /** A number is the item's own, as it is that of the thread's clone in plain Java. */
  @Override
  public Home homeOf(Field field) {
    boolean isOwnNumber = field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers());
    return isLocal(field) ? Home.GROUP : isOwnNumber || isPrivate(field) ? Home.ITEM : Home.ALL;
  }

  /** Negative if its mark gives none. */
  @Override
  public int lengthOf(Field field) {
    Kernel.PrivateMemorySpace mark = field.getAnnotation(Kernel.PrivateMemorySpace.class);
    String digits = field.getName().substring(field.getName().lastIndexOf('$') + 1);
    return mark != null ? mark.value() : digits.matches("\\d{1,9}") ? Integer.parseInt(digits) : -1;
  }

  @Override
  public boolean omits(Method method) {
    return method.isAnnotationPresent(Kernel.NoCL.class);
  }
}
