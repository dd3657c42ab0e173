package io.kernelbind.internal.call;

import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Variant;
import java.util.ArrayList;
import java.util.List;

/** The one record in which any item of a batch's kernels in Java notes its failure. */
final class BatchItems {
  /** Enough for calls of any depth. */
  private static final int RECORD = 256;

  private record Caller(Variant variant, String where) {}

  private final int[] record = new int[RECORD];
  final Region region = Region.of(record);
  private final List<Caller> callers = new ArrayList<>();

  /** What a call's items note, so that it is known whose the record is. */
  int number(Variant variant, String where) {
    var caller = new Caller(variant, where);
    if (!callers.contains(caller)) {
      callers.add(caller);
    }
    return callers.indexOf(caller) + 1;
  }

  /** Throws what an item has thrown, once the record has come back. */
  void check() {
    if (record[0] != 0) {
      Caller caller = callers.get(record[0] - 1);
      caller.variant.rethrow(record, caller.where);
    }
  }
}
