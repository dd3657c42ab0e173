package example;

import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;

@Source(resource = "Halves.kbm")
interface Halver extends Binding {
  void halve(Range range, int[] values);
}
