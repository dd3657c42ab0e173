package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;

/**
 * A snapshot of the driver objects and memory held on one device. What is idle is kept for reuse,
 * and goes by itself a few seconds after its last use or at once on {@link Device#trim}.
 */
public final class Usage {
  /** The kinds of driver object. */
  public enum Kind {
    /** The device's one context. */
    CONTEXT,
    /** Command queues. */
    QUEUE,
    /** Built programs. */
    PROGRAM,
    /** Kernel objects. */
    KERNEL,
    /** Buffers in the device's own memory. */
    BUFFER,
    /** Buffers in host memory: host arrays, staging memory, and arrays on a CPU device. */
    HOST_BUFFER,
    /** Java arrays that the driver reaches directly. */
    PINNED_ARRAY,
    /** Images. */
    IMAGE,
    /** Samplers. */
    SAMPLER,
    /** Events. */
    EVENT
  }

  private final Protocol.Usage usage;

  Usage(Protocol.Usage usage) {
    this.usage = usage;
  }

  /** The driver objects in use. */
  public long objects() {
    return sum(this::objects);
  }

  /** The driver objects of one kind in use. */
  public long objects(Kind kind) {
    return Math.max(0, of(kind, usage.held()).objects() - idleObjects(kind));
  }

  /** The bytes in use. */
  public long bytes() {
    return sum(this::bytes);
  }

  /** The bytes in use by objects of one kind. */
  public long bytes(Kind kind) {
    return Math.max(0, of(kind, usage.held()).bytes() - idleBytes(kind));
  }

  /** The idle driver objects. */
  public long idleObjects() {
    return sum(this::idleObjects);
  }

  /** The idle driver objects of one kind. */
  public long idleObjects(Kind kind) {
    return of(kind, usage.idle()).objects();
  }

  /** The idle bytes. */
  public long idleBytes() {
    return sum(this::idleBytes);
  }

  /** The idle bytes in objects of one kind. */
  public long idleBytes(Kind kind) {
    return of(kind, usage.idle()).bytes();
  }

  /** The most bytes that were ever held at once, in use and idle together. */
  public long peakBytes() {
    return usage.peakBytes();
  }

  @SuppressWarnings("EnumOrdinal") // The protocol lists the tallies in the order of its kinds.
  private static Protocol.Tally of(Kind kind, List<Protocol.Tally> tallies) {
    return tallies.get(Protocol.Kind.valueOf(Checks.given(kind, "kind").name()).ordinal());
  }

  private static long sum(ToLongFunction<Kind> figure) {
    long sum = 0;
    for (Kind kind : Kind.values()) {
      sum += figure.applyAsLong(kind);
    }
    return sum;
  }

  @Override
  public String toString() {
    var kinds = new StringJoiner(", ", " (", ")").setEmptyValue("");
    for (Kind kind : Kind.values()) {
      if (objects(kind) > 0) {
        kinds.add(objects(kind) + " " + kind.name().toLowerCase(Locale.ROOT).replace('_', ' '));
      }
    }
    return String.format(
        Locale.ROOT,
        "%s%s and %,d bytes in use, %s and %,d bytes idle, peak %,d bytes",
        Checks.count(objects(), "object"),
        kinds,
        bytes(),
        Checks.count(idleObjects(), "object"),
        idleBytes(),
        peakBytes());
  }
}
