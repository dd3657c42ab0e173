package io.kernelbind.tests;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceImage;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.Source;
import java.util.concurrent.CompletableFuture;

/** A kernel whose result shows a step that was skipped, repeated or out of order. */
@Source(
    """
    kernel void mix(global const int* in, global int* out, global uint* both, int n, int salt) {
      int i = get_global_id(0);
      if (i < n) {
        out[i] += in[i] ^ salt;
        both[i] = 3 * both[i] + in[i];
      }
    }
    kernel void mirror(read_only image1d_t from, sampler_t sampler, write_only image1d_t to) {
      int i = get_global_id(0);
      write_imagei(to, i, read_imagei(from, sampler, (int) get_global_size(0) - 1 - i));
    }
    """)
interface Mixer extends Binding {
  void mix(Range range, Object in, @Out Object out, Object both, int n, int salt);

  @Name("mix")
  CompletableFuture<Void> start(
      Range range, Object in, @Out Object out, Object both, int n, int salt);

  void mirror(Range range, DeviceImage from, Sampler sampler, DeviceImage to);

  static Mixer bind() {
    return Device.best().bind(Mixer.class);
  }

  /** What {@link #mix} does, in Java. */
  static void model(int[] in, int[] out, int[] both, int salt) {
    for (int i = 0; i < in.length; i++) {
      out[i] = in[i] ^ salt;
      both[i] = 3 * both[i] + in[i];
    }
  }
}
