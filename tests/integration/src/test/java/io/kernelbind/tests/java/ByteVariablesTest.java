package io.kernelbind.tests.java;

import org.junit.jupiter.api.Test;

/** Mesa's compiler ends the process where it sees that a loop's variable holds only bytes. */
class ByteVariablesTest {
  @Test
  void aLoopsVariableMayHoldOnlyBytes() {
    byte[] bytes = {-128, 127, -1, 3};
    boolean[] flags = {true, false, false, true};
    byte given = bytes[0];
    try (Both both = new Both()) {
      both.agree(
          i -> {
            long sum = 0;
            byte read = 5;
            byte passed = 6;
            boolean flag = true;
            for (byte counted = 125; counted > 0; counted++) {
              for (int j = 0; j < i; j++) {
                sum = 31 * sum + counted + 3 * read + passed + (flag ? j : 0);
              }
              read = bytes[(i + counted) & 3];
              passed = given;
              flag = flags[(i + counted) & 3];
            }
            return sum;
          });
    }
  }
}
