package io.kernelbind;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Promises that each step along the range's last dimension touches only its own equal share of this
 * argument. The call may then run in pieces, which overlap their transfers and need not fit on the
 * device together. The kernel sees the ids and sizes of the whole call.
 *
 * <p>The promise is tried on a few small pieces first. If it fails, the call runs whole, or where
 * that does not fit, a {@link KernelbindException} says what the kernel has touched.
 *
 * <p>In the background such a call reads its inputs as it goes, so all its arrays are its own until
 * its future completes. Cancelling the future stops it between pieces, and leaves its outputs
 * unspecified.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Split {
  /**
   * How many shares a step may read to each side of its own. An argument that is written has none.
   */
  int halo() default 0;

  /** The name of an integer parameter of the kernel, whose value in each call adds to the halo. */
  String haloFrom() default "";
}
