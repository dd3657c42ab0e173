package com.aparapi.internal.kernel;

/** The numbers in which a {@link com.aparapi.Kernel} tells of its progress. */
public final class KernelRunner {
  public static final int PASS_ID_PREPARING_EXECUTION = -2;
  public static final int PASS_ID_COMPLETED_EXECUTION = -1;
  public static final int CANCEL_STATUS_FALSE = 0;
  public static final int CANCEL_STATUS_TRUE = 1;

  /** Programs assign it. Nothing reads it: the kernels of a class always share their code. */
  @SuppressWarnings("NonFinalStaticField")
  public static boolean BINARY_CACHING_DISABLED;

  private KernelRunner() {}
}
