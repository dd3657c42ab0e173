package io.kernelbind.internal.binding;

import io.kernelbind.internal.call.Launch;

/** Adds the values of one parameter to launches. Any number of threads may use it. */
interface ParameterHandler {
  /** Throws {@link IllegalArgumentException} for what only a value shows, such as its length. */
  void add(Object value, Launch launch);

  /** Returns false if the parameter takes no null. */
  default boolean addNull(Launch launch) {
    return false;
  }

  default ParameterHandler andThen(ParameterHandler next) {
    return (value, launch) -> {
      add(value, launch);
      next.add(value, launch);
    };
  }
}
