package io.kernelbind;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points. Objects are named by keys, which are never zero, and a stale
 * key is an error. Errors arrive as {@link Failure}, so call through {@link Driver}.
 *
 * <p>Signatures name only the JDK's types, so that they survive shading. A shrinker must keep every
 * member.
 */
final class Native {
  private Native() {}

  /** An error as the native library reports it. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The order is shared with the native library. */
    enum Kind {
      INVALID,
      DISPOSED,
      BUILD,
      DRIVER,
      LOST,
      /** Nothing has happened, so the call may be made again. */
      SHORTAGE,
      CHECK,
      INTERNAL
    }

    final Kind kind;
    final String text;
    final String status;

    private Failure(Kind kind, String text, String status) {
      super(text, null, false, false);
      this.kind = kind;
      this.text = text;
      this.status = status;
    }
  }

  /** Called by the native library. */
  static void fail(int kind, String message, String status) {
    throw new Failure(Failure.Kind.values()[kind], message, status);
  }

  /** Called by the native library. */
  static long collections() {
    return Collector.CURRENT.collections().getAsLong();
  }

  /** Describes the JVM. Must come first. Returns a number that no other class loader gets. */
  static native long start(boolean pinsFree, boolean registrable, boolean signals, boolean exit);

  /** The value of a field that holds a reference, whatever its access. */
  static native @Nullable Object hiddenField(Object object, Object field);

  /** Never fails. */
  static native void limit(long lingerMillis, long budget);

  static native byte[] devices();

  static native long[] usage(int device);

  static native void trim(int device);

  static native long bind(
      int device, int form, byte[] code, byte[] options, int alignment, boolean timed);

  static native byte[] kernels(long binding);

  /** What the compiler said, or null if the binding shares an earlier build. */
static native byte @Nullable [] buildLog(long binding);

static native byte[] binary(long binding);

  static native void release(long binding, long identity);

  /** Waits for the binding's calls, and for any other thread that is unbinding it. */
  static native void unbind(int device, long binding);

  static native long allocate(int device, long bytes, boolean onHost, int way);

  static native long allocateImage(int device, long[] shape);

  /** Jobs that use the resident keep it until they end. */
  static native void free(int device, long resident);

  /** Keeps a host array's memory, and none of its driver objects, until {@link #letGo}. */
  static native long hold(long resident);

  static native ByteBuffer view(long memory, long offset, int bytes);

  static native void letGo(long memory);

  /** Of a direct buffer's first element. Never fails. */
  static native long address(Object buffer);

  /** The array under a heap buffer or a heap segment, if this JDK shows it. */
  static native @Nullable Object hiddenArray(Object view, boolean isBuffer);

  /** Where a heap buffer starts, counting its array's header. Zero if this JDK does not show it. */
  static native long hiddenOffset(Object buffer);

  /** Carries out a command to its end. Returns its spans, if it has any. */
  static native long @Nullable [] run(long[] words, int count, @Nullable Object[] objects);

  /** Starts a command. Returns a job that must be finished. */
  static native long begin(long[] words, int count, @Nullable Object[] objects);

  /** Adds a command to a batch, or to a new one if the job is zero. Returns the job. */
  static native long queue(long job, long[] words, int count, @Nullable Object[] objects);

  /** Writes one slot of a batch that will be given no more commands. */
  static native void deliverEarly(long job, int slot, @Nullable Object[] objects);

  /** Ends a job, even if it fails. Returns its spans, if it has any. */
  static native long @Nullable [] finish(long job, @Nullable Object[] objects);

  /** Ends a job, unless it has ended, without writing any Java memory. */
  static native void abandon(long job);
}
