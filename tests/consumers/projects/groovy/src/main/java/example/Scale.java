package example;

import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;

@Source(resource = "scale.cl")
interface Scale extends Binding {
  void scale(Range range, float[] values, float factor);
}
