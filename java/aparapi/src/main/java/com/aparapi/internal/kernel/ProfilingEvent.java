package com.aparapi.internal.kernel;

import java.util.stream.Stream;

/**
 * The stages of an execution. Translating and building both count as {@code OPENCL_COMPILED}, and
 * transfers as {@code EXECUTED}. The others take no time.
 */
public enum ProfilingEvent {
  START,
  CLASS_MODEL_BUILT,
  INIT_JNI,
  OPENCL_GENERATED,
  OPENCL_COMPILED,
  PREPARE_EXECUTE,
  EXECUTED;

  /** Returns their names, in order. */
  public static String[] getStagesNames() {
    return Stream.of(values()).map(Enum::name).toArray(String[]::new);
  }
}
