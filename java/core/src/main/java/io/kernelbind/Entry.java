package io.kernelbind;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A way into a kernel: a method of an interface, or a {@link Kernel}.
 *
 * @param where what messages call it
 * @param kernel the kernel's index in its program
 * @param marks for each parameter, the direction that an annotation gives it
 */
record Entry(String where, int kernel, Signature signature, List<@Nullable Access> marks) {
  /** A message about one argument. */
  String about(int argument, @Nullable String fault) {
    return where + ", argument '" + signature.parameters().get(argument).name() + "': " + fault;
  }
}
