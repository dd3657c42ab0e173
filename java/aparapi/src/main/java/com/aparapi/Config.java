package com.aparapi;

import org.jspecify.annotations.Nullable;

/** The system properties {@code com.aparapi.NAME}, as they were when this was first used. */
@SuppressWarnings("PrivateConstructorForUtilityClass") // Aparapi's has a public one.
public class Config {
  /** The modes that each kernel tries, such as {@code GPU,JTP}, or null. */
  public static final @Nullable String executionMode =
      System.getProperty("com.aparapi.executionMode");

  /** Whether {@link Kernel#getProfileInfo} has the device's times. That slows small calls. */
  public static final boolean enableProfiling = flag("enableProfiling");

  /** Whether the device of each execution is logged. */
  public static final boolean enableExecutionModeReporting = flag("enableExecutionModeReporting");

  /** Whether the times of each execution are logged. */
  public static final boolean dumpProfileOnExecution = flag("dumpProfileOnExecution");

  /** Whether the times of all kernels are printed as the JVM exits. */
  public static final boolean dumpProfilesOnExit = flag("dumpProfilesOnExit");

  public Config() {}

  private static boolean flag(String name) {
    return Boolean.getBoolean("com.aparapi." + name);
  }

  /** Returns the name of the logger that warnings go to. */
  public static String getLoggerName() {
    return "io.kernelbind.aparapi";
  }
}
