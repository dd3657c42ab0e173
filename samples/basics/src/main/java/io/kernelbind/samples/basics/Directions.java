package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Saves transfers by saying which way each array travels. */
public class Directions {
  @Source(
      """
      kernel void count(global const uchar* text, global int* letters) {
        atomic_inc(&letters[text[get_global_id(0)]]);
      }
      """)
  interface Histogram extends Binding {
    // `text` is const, so it only goes up. `letters` starts as zeros, and only comes down.
    void count(Range range, byte[] text, @Out int[] letters);
  }

  public static void main(String[] args) {
    byte[] text = {'b', 'a', 'n', 'a', 'n', 'a'};
    int[] letters = new int[256];
    try (Histogram histogram = Device.best().bind(Histogram.class)) {
      histogram.count(Range.of(text.length), text, letters);
    }
    System.out.println("a: " + letters['a'] + ", b: " + letters['b'] + ", n: " + letters['n']);
  }
}
