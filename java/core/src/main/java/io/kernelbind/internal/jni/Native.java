package io.kernelbind.internal.jni;

import io.kernelbind.internal.Changes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points. Objects are named by keys, which are never zero, and a stale
 * key is an error. A {@code byte[]} is an encoded message of the {@link Protocol}. A {@code device}
 * is an index, or a number from {@link #isolate}. An error is a {@link #call}'s reply, which a
 * {@link Task} throws.
 *
 * <p>Signatures name only the JDK's types, so that they survive shading. A shrinker must keep every
 * member.
 */
public final class Native {
  private Native() {}

  /** Memory that only Java can reach, and that it copies a window at a time. */
  public interface Movable {
    /**
     * Copies the bytes from {@code offset} on to the window, or if {@code inward} from it. An
     * element that is the same in {@code before} is left alone.
     */
    void move(long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward);
  }

  /** Called by the native library, which needs Java for an array only to write its changes. */
  static void move(
      Object memory, long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward) {
    if (memory instanceof Movable movable) {
      movable.move(offset, window.order(ByteOrder.nativeOrder()), before, inward);
    } else {
      Changes.apply(memory, offset, window, Objects.requireNonNull(before));
    }
  }

  /** Answers the compiler's questions. */
  public interface Host {
    Dialogue.Answer answer(Dialogue.Question question);
  }

  /** Called by the native library. */
  static byte[] answer(Object host, byte[] question) {
    return ((Host) host).answer(Dialogue.Question.read(new Decoder(question))).encode();
  }

  /** Called by the native library. */
  static long collections() {
    return GarbageCollector.CURRENT.collections().getAsLong();
  }

  /** Describes the JVM. Must come first. Returns a number that no other class loader gets. */
  public static native long start(
      boolean pinsFree, boolean registrable, boolean signals, boolean exit);

  /** Never fails. A negative time stands for the default. */
  static native void linger(long millis);

  /**
   * Returns a new device, whose driver runs in a helper, or zero on a system that has none. The
   * first call brings the library's bytes.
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

  /** Where a host array lies. */
  public static native long hostAddress(int device, long allocation);

  /**
   * Keeps a host array's memory, and none of its driver objects, until {@link #letGo}. Returns zero
   * if the array has been disposed of.
   */
  public static native long hold(int device, long allocation);

  public static native ByteBuffer view(long memory, long offset, int bytes);

  public static native void letGo(long memory);

  /** Of a direct buffer's first element. Never fails. */
  public static native long address(Object buffer);

  /** The array under a heap buffer or a heap segment, if this JDK shows it. */
  public static native @Nullable Object hiddenArray(Object view, boolean isBuffer);

  /** Where a heap buffer starts, counting its array's header. Zero if this JDK does not show it. */
  public static native long hiddenOffset(Object buffer);

  /** Lets reflection use a field, a method or a constructor, whatever its access and module. */
  public static native void unlock(Object member);

  /** A throwable of this class with this message, for which no constructor of its own has run. */
  public static native Object throwable(Class<?> type, String message);

  /** Gives the {@link Dialogue.Outcome} of a {@link Dialogue.Request}, and asks a {@link Host}. */
  public static native byte[] translate(byte[] request, Object host);

  /** Works out a translation's guard. The compiler's {@code guard.rs} describes the numbers. */
  public static native long[] judge(byte[] guard, long[] numbers);

  /**
   * Makes a {@link Protocol.Call}, whose regions' slots are indices into {@code arrays}. A reply
   * that is a key is stored in {@code key}, which needs no heap. Any other is returned, unless it
   * is nothing.
   */
  public static native byte @Nullable [] call(
      int device,
      long ticket,
      boolean mayBlock,
      boolean cancelled,
      byte[] call,
      @Nullable Object[] arrays,
      long[] key);

  /** A ticket whose pending call may go on, and whose high 16 bits are the loader's; or zero. */
  static native long nextWoken(long loader, long millis);

  // These three are the calls of the same names, for when the heap is full. They never fail.

  public static native void unbind(int device, long binding);

  public static native void free(int device, long allocation);

  public static native void abandon(int device, long ticket);
}
