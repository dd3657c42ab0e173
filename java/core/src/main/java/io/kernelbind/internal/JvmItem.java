package io.kernelbind.internal;

import org.jspecify.annotations.Nullable;

/** The item that a thread of the JVM is running, if it is running one. */
public final class JvmItem {
  private static final ThreadLocal<@Nullable JvmItem> CURRENT = new ThreadLocal<>();

  /** What the items of a work-group share. */
  public interface Group {
    void barrier();

    /** The array that each item is given by its so-manieth call. */
    Object local(int call, Class<?> type, int length);
  }

  public final int[] id = new int[3];
  public final int[] offset;
  public final int[] size;
  public final int[] localSize;

  @SuppressWarnings("NullAway.Init") // Its work-group sets it before any code runs.
  public Group group;

  /** How many local arrays it has asked for. */
  public int locals;

  public JvmItem(int[] offset, int[] size, int[] localSize) {
    this.offset = offset;
    this.size = size;
    this.localSize = localSize;
  }

  public static JvmItem current() {
    JvmItem item = CURRENT.get();
    if (item == null) {
      throw new IllegalStateException(
          "Item is for kernels; run this code through a binding, or forEach(range, () -> ...)");
    }
    return item;
  }

  /** Runs code as this item, and leaves nothing behind in the thread. */
  public void run(Runnable code) {
    JvmItem outer = CURRENT.get();
    CURRENT.set(this);
    try {
      code.run();
    } finally {
      if (outer == null) {
        CURRENT.remove();
      } else {
        CURRENT.set(outer);
      }
    }
  }
}
