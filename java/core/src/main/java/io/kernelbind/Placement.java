package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * For the base class of a framework whose kernels keep their state in fields: says where a device
 * is to put the fields of this class and its subclasses. Plain Java is not affected, so there the
 * framework gives each thread a copy of the object.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Placement {
  /** A class with a constructor that takes nothing. */
  Class<? extends Rule> value();

  /** Who shares a field. Java sees only what is written to one that all items share. */
  enum Home {
    /** All items. */
    ALL,
    /**
     * Each work-group has an array with the lengths of Java's, and undefined contents. It holds
     * primitives, rows that are equally long, or {@code AtomicInteger}s.
     */
    GROUP,
    /**
     * Each item has its own. A primitive starts as Java's, and may be assigned. An array of
     * primitives starts as zeros.
     */
    ITEM
  }

  /** Is asked while code is translated, by any thread, and always gives the same answers. */
  interface Rule {
    /** Who shares this field. */
    Home homeOf(Field field);

    /** The length of each item's own array in this field. */
    int lengthOf(Field field);

    /** Whether a device skips the calls of this method, which returns nothing. */
    boolean omits(Method method);
  }
}
