package io.kernelbind.testing;

import io.kernelbind.Device;
import io.kernelbind.internal.jni.CommandOptions;
import java.nio.file.Path;
import java.time.Duration;
import org.opentest4j.TestAbortedException;

/**
 * The OpenCL layer that stands between Kernelbind and the driver, and keeps its own account.
 *
 * <p>{@code tests/witness/src/control.rs} lists all settings, counters and topics:
 *
 * <pre>{@code
 * Witness.set("fail=2," + Witness.OUT_OF_RESOURCES + ",once,clCreateBuffer");
 * long uploaded = Witness.count("bytes.up");
 * }</pre>
 *
 * <p>Kernelbind reads the list of devices once, so misreport a device in a fresh JVM, with {@link
 * Jvm#witness}.
 */
public final class Witness {
  public static final int MEM_OBJECT_ALLOCATION_FAILURE = -4;
  public static final int OUT_OF_RESOURCES = -5;
  public static final int OUT_OF_HOST_MEMORY = -6;

  private static final String LIBRARY = System.getProperty("test.witness", "");

  static {
    if (isPresent()) {
      System.load(Path.of(LIBRARY).toAbsolutePath().toString());
      if (Scale.isIsolated()) {
        followHelpers();
      }
    }
  }

  /** Thrown where there is no witness. It skips the test that meets it. */
  public static final class Absent extends TestAbortedException {
    Absent() {
      super("There is no witness: it needs Linux, OPENCL_LAYERS and -Dtest.witness.");
    }
  }

  private Witness() {}

  /** Whether this JVM was given a witness. */
  public static boolean isPresent() {
    return !LIBRARY.isEmpty();
  }

  /** From now on, settings and counters cover the helper processes that this JVM starts. */
  public static void followHelpers() {
    requirePresent();
    nativeFollowHelpers();
  }

  /** Applies settings, separated by semicolons. */
  public static void set(String settings) {
    requirePresent();
    if (settings.contains("onward")) {
      // No wait would end such a shortage.
      System.setProperty("kernelbind.patience", "0");
      CommandOptions.applyLimits();
    }
    String problem = nativeSet(settings);
    if (problem != null) {
      throw new IllegalArgumentException(problem);
    }
  }

  /** Reads a counter, such as {@code held.buffer} or {@code calls.clBuildProgram}. */
  public static long count(String counter) {
    requirePresent();
    long count = nativeCount(counter);
    if (count < 0) {
      throw new IllegalArgumentException("the witness has no counter " + counter);
    }
    return count;
  }

  /** Describes {@code held}, {@code misuses}, {@code calls} or {@code fired}. */
  public static String text(String topic) {
    requirePresent();
    String text = nativeText(topic);
    if (text == null) {
      throw new IllegalArgumentException("the witness has no topic " + topic);
    }
    return text;
  }

  /** The driver objects that are alive. */
  public static long held() {
    return count("held");
  }

  /** The bytes that the whole process has from {@code malloc}. */
  public static long nativeBytes() {
    return count("malloc");
  }

  /**
   * Trims every device, and asserts that the witness has seen calls, holds nothing and saw no
   * misuse. What it reports it then forgives, so that one leak fails one test.
   */
  public static void assertClean() {
    requirePresent();
    // Another thread may be half way through releasing something.
    Await.within(
        Duration.ofSeconds(1),
        () -> {
          Device.all().forEach(Device::trim);
          return held() == 0;
        });
    if (count("calls_ever") == 0) {
      throw new AssertionError(
          "The witness saw no call. Is OPENCL_LAYERS set, and does this OpenCL loader honour it?");
    }
    String held = text("held");
    String misuses = text("misuses");
    set("forgive");
    if (!held.isEmpty() || !misuses.isEmpty()) {
      throw new AssertionError(section("still holds", held) + section("was misused", misuses));
    }
  }

  private static String section(String title, String lines) {
    return lines.isEmpty() ? "" : "The driver " + title + ":\n" + lines.indent(2);
  }

  private static void requirePresent() {
    if (!isPresent()) {
      throw new Absent();
    }
  }

  private static native String nativeSet(String settings);

  private static native long nativeCount(String counter);

  private static native String nativeText(String topic);

  private static native void nativeFollowHelpers();
}
