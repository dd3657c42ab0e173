package io.kernelbind;

import org.jspecify.annotations.Nullable;

/**
 * Chooses, as a call finds the arrays that its lambda reaches, which of them stay on the device. It
 * serves code that runs the lambdas of others, and so cannot name their arrays to {@link
 * Parallel#keep}.
 */
@FunctionalInterface
public interface Keeper {
  /**
   * Gives the device array that the call is to use in place of a Java array, or null to let that
   * travel. The keeper fills it, reads it and disposes of it.
   *
   * @param array an array of primitives, or of equally long rows, which follow each other in the
   *     copy
   * @param path the fields that lead to it, which are the same for each call of the same code
   * @param isWritten whether the call may write it
   */
  @Nullable DeviceArray<?> copyOf(Object array, String path, boolean isWritten);
}
