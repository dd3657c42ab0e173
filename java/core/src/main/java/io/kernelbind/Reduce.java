package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method evaluate an expression for each element, as {@link Each} does, and combine the
 * values into one of its return type.
 *
 * <pre>{@code @Reduce("(x, y) -> x * y") double dot(float[] x, float[] y);}</pre>
 *
 * <p>It may return a {@link DeviceArray} of one element instead, for which a batch does not wait.
 *
 * <p>The same input on the same device gives the same bits. An empty sum is zero, and any other
 * empty reduction is refused.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Reduce {
  /** As for {@link Each#value}. */
  String value();

  /**
   * Combines an earlier value {@code a} with a later one {@code b}. It must be associative, and
   * need not commute. Its {@code min} and {@code max} are those of {@link Math}, and it compares
   * unsigned values as unsigned.
   *
   * <p>Values are unsigned if their type in C is, and is at least as wide as the return type. A
   * block has the type of the {@code return} that ends it. Where this only picks the lesser or the
   * greater, a {@code byte} or a {@code short} is narrowed at the end, and each {@code return}
   * keeps its own sign. For a {@code long}, or any other comparison, returns that differ in sign
   * are refused.
   */
  String by() default "a + b";
}
