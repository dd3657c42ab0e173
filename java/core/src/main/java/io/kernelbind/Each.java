package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method evaluate an expression for each element of its arrays, with no kernel to write.
 *
 * <pre>{@code @Each("(a, x, y) -> a * x + y") float[] axpy(float a, float[] x, float[] y);}</pre>
 *
 * <p>An array stands for one element, and the {@code long} {@code index} is its position. Arrays
 * must be of one length, and are read-only unless {@link Out} or {@link InOut}. The method returns
 * an array of the values, or nothing. With a {@link Range} first, which the text does not name, it
 * needs no array. It is {@linkplain Split split} where that helps.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Each {
  /**
   * Names the method's parameters in order, and after {@code ->} gives an expression or a block of
   * OpenCL C, which becomes the body of a function. It cannot ask for its work-item.
   */
  String value();
}
