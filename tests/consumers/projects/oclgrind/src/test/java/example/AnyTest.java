package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import org.junit.jupiter.api.Test;

class AnyTest {
  @Source(resource = "any.cl")
  interface Any extends Binding {
    @Name("any_set")
    int anySet(Range range, int[] flags, int n);
  }

  /** The answer is right whatever lies beyond the array. */
  @Test
  void findsAFlag() {
    try (Any any = Device.best().bind(Any.class)) {
      assertEquals(1, any.anySet(Range.of(1), new int[] {0, 7, 0}, 3));
    }
  }
}
