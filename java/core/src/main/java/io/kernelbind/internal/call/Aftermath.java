package io.kernelbind.internal.call;

import io.kernelbind.internal.translation.Pool;
import io.kernelbind.internal.translation.Variant;
import org.jspecify.annotations.Nullable;

/**
 * What remains to be done when a kernel in Java has ended.
 *
 * @param record where an item notes its failure, unless none can fail or a batch sees to that
 * @param writtenPool the objects that it writes through a copy of them, if there are any
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Aftermath(
    Variant variant, String where, int @Nullable [] record, @Nullable Pool writtenPool) {
  /** Throws what an item has thrown, if one has. */
  void check() {
    if (record != null && record[0] != 0) {
      variant.rethrow(record, where);
    }
  }
}
