package io.kernelbind.junit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;
import org.junit.jupiter.api.Test;

@NoLeaks
class DoublerTest {
  @Source("kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }")
  interface Doubler extends Binding {
    void twice(Range range, int[] values);
  }

  @Test
  void doubles() {
    int[] values = {1, 2, 3};
    try (Doubler doubler = Device.best().bind(Doubler.class)) {
      doubler.twice(Range.of(3), values);
    }
    assertArrayEquals(new int[] {2, 4, 6}, values);
  }
}
