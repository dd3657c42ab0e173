package com.aparapi;

import com.aparapi.device.Device;
import java.util.List;

/**
 * Not supported: Kernelbind runs OpenCL C, and does not translate Java. This class and its
 * commonest members exist so that a program which extends it is told that, when it makes an
 * instance, and so that its interfaces still compile and run.
 *
 * @see com.aparapi.opencl.OpenCL
 */
@SuppressWarnings("DoNotCallSuggester") // A call must compile, to reach the message.
public abstract class Kernel {
  /** Always throws {@link UnsupportedOperationException}. */
  public Kernel() {
    throw unsupported();
  }

  /** Never called. */
  public abstract void run();

  /** Not supported. */
  public Kernel execute(int size) {
    throw unsupported();
  }

  /** Not supported. */
  public Kernel execute(Range range) {
    throw unsupported();
  }

  /** Not supported. */
  public Kernel execute(int size, int passes) {
    throw unsupported();
  }

  /** Not supported. */
  public Kernel execute(Range range, int passes) {
    throw unsupported();
  }

  /** Not supported. Use {@link Device#best()}. */
  public final Device getTargetDevice() {
    throw unsupported();
  }

  /** Not supported. */
  public List<ProfileInfo> getProfileInfo() {
    throw unsupported();
  }

  /** Not supported. */
  public void dispose() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGlobalId() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGlobalId(int dimension) {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGlobalSize() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGlobalSize(int dimension) {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getLocalId() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getLocalId(int dimension) {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getLocalSize() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getLocalSize(int dimension) {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGroupId() {
    throw unsupported();
  }

  /** Not supported. */
  protected final int getGroupId(int dimension) {
    throw unsupported();
  }

  private UnsupportedOperationException unsupported() {
    return new UnsupportedOperationException(
        getClass().getName()
            + " extends com.aparapi.Kernel. Translating Java to OpenCL is not supported by"
            + " kernelbind-aparapi. Write run() in OpenCL C and bind it to an interface that"
            + " extends com.aparapi.opencl.OpenCL, or keep com.aparapi:aparapi for this program.");
  }
}
