package io.kernelbind;

import io.kernelbind.internal.JvmItem;

/**
 * Tells a kernel in Java which item is running it. A dimension is 0, 1 or 2. In one that the range
 * does not have, each id is 0 and each size is 1.
 *
 * <p>Outside a kernel, each method but {@link #isOnDevice} throws {@link IllegalStateException}.
 */
public final class Item {
  private Item() {}

  /**
   * True on a device, and false wherever else it is called. What a kernel does only if it is false
   * is not translated, so that may print or log.
   */
  public static boolean isOnDevice() {
    return false;
  }

  /** Its id in the whole range, with the range's offset. */
  public static int globalId(int dimension) {
    return JvmItem.current().id[dimension];
  }

  /** Its id within its work-group. */
  public static int localId(int dimension) {
    JvmItem item = JvmItem.current();
    return (item.id[dimension] - item.offset[dimension]) % item.localSize[dimension];
  }

  /** The id of its work-group. */
  public static int groupId(int dimension) {
    JvmItem item = JvmItem.current();
    return (item.id[dimension] - item.offset[dimension]) / item.localSize[dimension];
  }

  /** How many items the range has. */
  public static int globalSize(int dimension) {
    return JvmItem.current().size[dimension];
  }

  /** How many items a work-group has. */
  public static int localSize(int dimension) {
    return JvmItem.current().localSize[dimension];
  }

  /** How many work-groups the range has. */
  public static int groups(int dimension) {
    return globalSize(dimension) / localSize(dimension);
  }

  /**
   * Waits for the other items of the work-group, whose writes it then sees. If one of them ends
   * without coming to a barrier, the call throws {@link IllegalStateException}.
   */
  public static void barrier() {
    JvmItem.current().group.barrier();
  }

  /**
   * A new array of zeros that the work-group shares, such as {@code local(float[].class, 256)}. All
   * its items must make this call, which is a {@link #barrier} too.
   */
  public static <A> A local(Class<A> type, int length) {
    JvmItem item = JvmItem.current();
    return type.cast(item.group.local(item.locals++, type, length));
  }
}
