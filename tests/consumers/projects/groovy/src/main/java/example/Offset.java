package example;

import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;

@Source(resource = "offset.kbm")
interface Offset extends Binding {
  void offset(Range range, int[] values);
}
