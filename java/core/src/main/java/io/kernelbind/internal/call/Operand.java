package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.memory.Region;

/**
 * A piece of memory that a launch uses, however many of its arguments name it.
 *
 * @param argument the first argument that names it
 * @param stride the size of an element, for reports
 */
record Operand(Region region, Access access, int argument, long stride) {
  boolean reads() {
    return access == Access.IN || access == Access.IN_OUT;
  }

  boolean writes() {
    return access != Access.IN;
  }

  /** For memory that a further argument names. */
  Operand and(Operand other) {
    // A read-only view of memory that is also written cannot take the results.
    Region writable = region.isReadOnly() ? other.region : region;
    return new Operand(writable, access == other.access ? access : Access.IN_OUT, argument, stride);
  }
}
