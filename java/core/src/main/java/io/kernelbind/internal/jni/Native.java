package io.kernelbind.internal.jni;

import io.kernelbind.internal.jni.Protocol.FailureKind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points. Objects are named by keys, which are never zero, and a stale
 * key is an error. A {@code byte[]} is an encoded message of the {@link Protocol}. A {@code device}
 * is an index, or a number from {@link #isolate}. Errors arrive as a {@link Failure}, so call
 * through {@link Bridge}.
 *
 * <p>Signatures name only the JDK's types, so that they survive shading. A shrinker must keep every
 * member.
 */
public final class Native {
  private Native() {}

  /** An error as the native library reports it. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final FailureKind kind;
    public final String text;
    public final String status;

    public Failure(FailureKind kind, String text, String status) {
      super(text, null, false, false);
      this.kind = kind;
      this.text = text;
      this.status = status;
    }
  }

  /** Called by the native library. */
  @SuppressWarnings("EnumOrdinal") // That is how the protocol encodes an enum.
  static void fail(int kind, String message, String status) {
    throw new Failure(FailureKind.values()[kind], message, status);
  }

  /** Memory that only Java can reach, and that it copies a window at a time. */
  public interface Movable {
    /** Copies the bytes from {@code offset} on to the window, or if {@code inward} from it. */
    void move(long offset, ByteBuffer window, boolean inward);
  }

  /** Called by the native library. */
  static void move(Object memory, long offset, ByteBuffer window, boolean inward) {
    ((Movable) memory).move(offset, window.order(ByteOrder.nativeOrder()), inward);
  }

  /** Called by the native library. */
  static long collections() {
    return GarbageCollector.CURRENT.collections().getAsLong();
  }

  /** Describes the JVM. Must come first. Returns a number that no other class loader gets. */
  public static native long start(
      boolean pinsFree, boolean registrable, boolean signals, boolean exit);

  /** Never fails. A negative linger stands for the default. */
  static native void limit(long lingerMillis, long budget);

  /**
   * Returns a new device, whose driver runs in a helper. The first call brings the library's bytes.
   */
  static native int isolate(int index, long limitMillis, byte @Nullable [] library);

  /**
   * Decodes UTF-8, or UTF-16 after its byte-order mark. What is malformed becomes U+FFFD. It may
   * come before {@link #start}.
   */
  public static native String decode(byte[] bytes);

  /** Ends an isolated device. */
  public static native void forget(int device);

  /** Returns the oldest {@link Protocol.Restart} that has not been taken, if there is one. */
  public static native byte @Nullable [] takeRestart();

  /**
   * Keeps the driver's context. Returns zero if there is none, or {@code known} keeps it already.
   */
  public static native long keepContext(int device, long known);

  /** Whether anything of ours is left in a context that is kept. */
  public static native boolean isContextInUse(long context);

  public static native void releaseContext(long context);

  /**
   * Takes a {@link Protocol.LoanRequest}. Returns a {@link Protocol.Loan}, whose job must be
   * finished.
   */
  public static native byte[] borrow(int device, byte[] request);

  /** Returns a {@link Protocol.DeviceList}. */
  public static native byte[] devices(int device);

  /** Returns a {@link Protocol.Usage}. */
  public static native byte[] usage(int device);

  public static native void trim(int device);

  /** Unlike {@link #trim}, this keeps the context, its programs and its queues. */
  public static native void dropIdleMemory(int device);

  /** Builds a {@link Protocol.Code}, or shares an earlier build. Returns the binding. */
  public static native long bind(int device, byte[] code, boolean timed);

  /** Returns a {@link Protocol.ProgramInfo}. */
  public static native byte[] kernels(int device, long binding);

  /** What the compiler said, or null if the binding shares an earlier build. */
  public static native byte @Nullable [] buildLog(int device, long binding);

  /** The driver's own bytes. */
  public static native byte[] binary(int device, long binding);

  public static native void release(int device, long binding, long identity);

  /** Waits for the binding's calls, and for any other thread that is unbinding it. */
  public static native void unbind(int device, long binding);

  /** Takes a {@link Protocol.Contents}. Returns the allocation. */
  public static native long allocate(int device, byte[] contents);

  /** Where a host array lies. */
  public static native long hostAddress(int device, long allocation);

  /** Jobs that use the allocation keep it until they end. */
  public static native void free(int device, long allocation);

  /** Keeps a host array's memory, and none of its driver objects, until {@link #letGo}. */
  public static native long hold(int device, long allocation);

  public static native ByteBuffer view(long memory, long offset, int bytes);

  public static native void letGo(long memory);

  /** Of a direct buffer's first element. Never fails. */
  public static native long address(Object buffer);

  /** The array under a heap buffer or a heap segment, if this JDK shows it. */
  public static native @Nullable Object hiddenArray(Object view, boolean isBuffer);

  /** Where a heap buffer starts, counting its array's header. Zero if this JDK does not show it. */
  public static native long hiddenOffset(Object buffer);

  /** The value of a field that holds a reference, whatever its access. */
  public static native @Nullable Object hiddenField(Object object, Object field);

  /**
   * Carries out a {@link Protocol.Request} to its end. Its regions' slots are indices into {@code
   * arrays}. Returns a {@link Protocol.Timeline}, if there are steps to report.
   */
  public static native byte @Nullable [] run(int device, byte[] command, @Nullable Object[] arrays);

  /**
   * As {@link #run}, but returns within a few milliseconds. Returns null, with nothing done, if the
   * command is not sure to be that quick.
   */
  public static native byte @Nullable [] tryRun(
      int device, byte[] command, @Nullable Object[] arrays);

  /** Starts a command. Returns a job that must be finished. */
  public static native long begin(int device, byte[] command, @Nullable Object[] arrays);

  /** Adds a command to a batch, or to a new one if the job is zero. Returns the job. */
  public static native long queue(int device, long job, byte[] command, @Nullable Object[] arrays);

  /**
   * Waits for what a batch has queued, and writes one slot, which then leaves the batch. Returns
   * the steps so far, as {@link #run} does.
   */
  public static native byte @Nullable [] deliverEarly(
      int device, long job, int slot, @Nullable Object[] arrays);

  /** Ends a job, even if it fails. Returns what {@link #run} does. */
  public static native byte @Nullable [] finish(int device, long job, @Nullable Object[] arrays);

  /** Ends a job, unless it has ended, without writing any Java memory. */
  public static native void abandon(int device, long job);
}
