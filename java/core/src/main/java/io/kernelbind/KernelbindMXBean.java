package io.kernelbind;

import java.util.Map;

/**
 * Usage and call counts over JMX, under the name {@code io.kernelbind:type=Kernelbind}. A copy of
 * the library in a second class loader adds {@code ,instance=2}.
 *
 * <p>The bean appears in the platform's MBean server within a second of the first binding or array,
 * or of the server's start if that is later. It leaves a few seconds after the last one is closed,
 * so that it never keeps a class loader alive, and its totals go on when it returns. Any thread may
 * read it. It is for use with {@code JMX.newMXBeanProxy}; do not implement it, as it may gain
 * attributes.
 */
public interface KernelbindMXBean {
  /** Returns {@link Usage#objects()}, over all devices. */
  long getObjects();

  /** Returns {@link Usage#idleObjects()}, over all devices. */
  long getIdleObjects();

  /** Returns {@link Usage#bytes()}, over all devices. */
  long getBytes();

  /** Returns {@link Usage#idleBytes()}, over all devices. */
  long getIdleBytes();

  /** Returns the sum of each device's {@link Usage#peakBytes()}. */
  long getPeakBytes();

  /** Returns {@link #getObjects()} for each {@link Usage.Kind}. */
  Map<String, Long> getObjectsByKind();

  /** Returns {@link #getBytes()} for each device, by its index and name. */
  Map<String, Long> getBytesByDevice();

  /** Returns the calls so far, of all bindings. */
  long getCalls();

  /** Returns the calls by kernel name. Names after the first 1,000 count as {@code (others)}. */
  Map<String, Long> getCallsByKernel();

  /** Returns the bytes that calls have sent to devices. */
  long getBytesUp();

  /** Returns the bytes that calls have brought back. */
  long getBytesDown();

  /** Returns how many programs have been built. */
  long getBuilds();

  /** Returns how many bindings, arrays and images were dropped without being disposed of. */
  long getLeaks();

  /**
   * Returns how many times an isolated device's helper process has replaced one that died or had
   * grown.
   */
  long getRestarts();

  /** Returns why the latest of those was replaced, or an empty string. */
  String getLastRestartCause();
}
