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
 *
 * <p>Java's integers are C's signed ones, {@code char} is {@code ushort}, and {@code boolean} is
 * {@code bool}. A record becomes a struct with its simple name. A component whose name OpenCL C
 * reserves, such as {@code local}, is {@code t.local} in the text and {@code t.LOCAL} in a macro.
 *
 * <p>These are refused at the bind:
 *
 * <ul>
 *   <li>a block that can end with no value, and a {@code void} method whose text assigns nothing;
 *   <li>a parameter whose name is reserved or that the outermost block declares again, and a
 *       written array that any block does;
 *   <li>two records with one simple name, and a component that is named like a macro;
 *   <li>{@code get_global_id}, {@code barrier} and their like, in the text or in a function that it
 *       calls.
 * </ul>
 *
 * <p>A call is refused if it passes one array for two names and both are written, or one is used
 * after the other may have been written. {@code y = 2 * x} works in place.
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
