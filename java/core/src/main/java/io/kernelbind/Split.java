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
 *
 * <h2>A range over the inside</h2>
 *
 * <p>With an offset, each step owns the share that its id names. The array has as many shares after
 * the range as before it, or none, and the border of an {@link Out} array is zeros. With no offset,
 * an input may be longer than the range by its halo at each end.
 *
 * <h2>Calls that run whole</h2>
 *
 * <ul>
 *   <li>Those in a batch, those that write an image, and those to a module or SPIR-V.
 *   <li>Those whose last dimension has an offset that is over 255, or fits no array's length.
 *   <li>Those with 2<sup>31</sup> rows or planes, or in three dimensions an offset over 32,767.
 *   <li>Those to a kernel that declares {@code local} variables, except on NVIDIA, or that requires
 *       a size of sub-group which the driver does not report.
 *   <li>Those to a program that has global variables, redefines {@code get_global_size} or its
 *       like, or reads its range in assembly.
 * </ul>
 *
 * <p>Several devices share the pieces unless the kernel writes a whole argument, is in Java and can
 * fail, or runs isolated. They share a reduction only if they are of one model.
 *
 * <h2>The trial</h2>
 *
 * <p>It runs both ends, a single step or work-group, and the first seam. Its outcome is kept for
 * the latest 64 combinations of range, sizes and scalar arguments. If one of those keeps changing,
 * calls soon run whole where they fit, and have a brief trial where they do not. It can miss:
 *
 * <ul>
 *   <li>a reach that depends on the arrays' contents, or that only other steps have;
 *   <li>a read that matters only for rare values, or only for results that vary anyway;
 *   <li>a stray read that gives an index, which the trial's extreme values may then send astray;
 *   <li>in a brief trial or an array of over 256 MiB, a reach far from the piece, the middle and
 *       both ends.
 * </ul>
 *
 * <p>Checked mode watches every piece. A trial takes host memory outside the budget: on a CPU up to
 * 256 MiB for each array, and for a GPU that has no room a buffer as long as each.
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
