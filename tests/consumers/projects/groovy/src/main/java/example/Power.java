package example;

import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;

@Source(
    "kernel void power(global int *x) { int b = *x; for (int i = 1; i < EXPONENT; i++) *x *= b; }")
interface Power extends Binding {
  void power(Range range, int[] x);
}
