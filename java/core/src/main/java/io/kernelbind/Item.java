package io.kernelbind;

/**
 * Tells a kernel in Java which item is running it. A dimension is 0, 1 or 2. In one that the range
 * does not have, each id is 0 and each size is 1.
 *
 * <p>Outside a kernel, each method throws {@link IllegalStateException}.
 */
@SuppressWarnings("DoNotCallSuggester") // The compiler gives each its meaning.
public final class Item {
  private Item() {}

  /** Its id in the whole range, with the range's offset. */
  public static int globalId(int dimension) {
    throw outside();
  }

  /** Its id within its work-group. */
  public static int localId(int dimension) {
    throw outside();
  }

  /** The id of its work-group. */
  public static int groupId(int dimension) {
    throw outside();
  }

  /** How many items the range has. */
  public static int globalSize(int dimension) {
    throw outside();
  }

  /** How many items a work-group has. */
  public static int localSize(int dimension) {
    throw outside();
  }

  /** How many work-groups the range has. */
  public static int groups(int dimension) {
    throw outside();
  }

  /**
   * Waits for the other items of the work-group, whose writes it then sees. If one of them ends
   * without coming to a barrier, the call throws {@link IllegalStateException}.
   */
  public static void barrier() {
    throw outside();
  }

  /**
   * A new array of zeros that the work-group shares, such as {@code local(float[].class, 256)}. All
   * its items must make this call, which is a {@link #barrier} too.
   */
  public static <A> A local(Class<A> type, int length) {
    throw outside();
  }

  private static IllegalStateException outside() {
    return new IllegalStateException("Item is for kernels; call this method through a binding");
  }
}
