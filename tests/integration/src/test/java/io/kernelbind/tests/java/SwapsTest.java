package io.kernelbind.tests.java;

import org.junit.jupiter.api.Test;

/** Where a loop's variables take each other's objects, Mesa's compiler would assign one by one. */
class SwapsTest {
  static final class Cell {
    int count;

    Cell(int count) {
      this.count = count;
    }
  }

  private static void raise(Cell cell, int limit) {
    int step = 0;
    do {
      cell.count += step;
    } while (++step < 4 && (limit > 99 || step < 2));
  }

  @Test
  void twoObjectsChangePlaces() {
    int[] limit = {2};
    try (Both both = new Both()) {
      both.agree(
          i -> {
            int most = limit[0];
            Cell first = new Cell(i);
            Cell second = new Cell(100);
            for (int turn = 0; turn < (i & 3); turn++) {
              raise(first, most);
              Cell kept = first;
              first = second;
              second = kept;
            }
            return first.count * 1000L + second.count;
          });
    }
  }
}
