package io.kernelbind;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some methods of an interface do not match their kernels. The message lists them all. */
public final class MismatchException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Map<Method, String> mismatches;

  /** The message is the heading, followed by what is wrong with each method. */
  public MismatchException(String heading, Map<Method, String> mismatches) {
    super(heading + "\n\n" + String.join("\n\n", mismatches.values()));
    this.mismatches = Collections.unmodifiableMap(new LinkedHashMap<>(mismatches));
  }

  /** For each method that is wrong, what is wrong and what to change. Serialization drops it. */
  public Map<Method, String> mismatches() {
    return mismatches == null ? Map.of() : mismatches;
  }
}
