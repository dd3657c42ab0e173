package io.kernelbind.internal.call;

import io.kernelbind.internal.program.Signature;
import org.jspecify.annotations.Nullable;

/**
 * The kernel that a method, or a {@code Kernel}, calls.
 *
 * @param where what messages call it
 * @param kernel the kernel's index in its program
 */
public record Callee(String where, int kernel, Signature signature) {
  String parameterName(int argument) {
    return signature.parameters().get(argument).name();
  }

  /** A message about one argument. */
  public String about(int argument, @Nullable String fault) {
    return where + ", argument '" + parameterName(argument) + "': " + fault;
  }
}
