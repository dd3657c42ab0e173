package io.kernelbind.samples.volume;

import io.kernelbind.Binding;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Split;
import java.nio.ShortBuffer;
import java.util.concurrent.CompletableFuture;

/** Gives each voxel the mean of the 27 around it. A step of the range is one plane. */
@Source(
    """
    kernel void smooth(global const ushort *in, global ushort *out) {
      long w = get_global_size(0), h = get_global_size(1), d = get_global_size(2);
      long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      uint sum = 0;
      for (int k = -1; k <= 1; k++)
        for (int j = -1; j <= 1; j++)
          for (int i = -1; i <= 1; i++)
            sum += in[(clamp(z + k, 0L, d - 1) * h + clamp(y + j, 0L, h - 1)) * w + clamp(x + i, 0L, w - 1)];
      out[(z * h + y) * w + x] = (sum + 13) / 27;
    }
    """)
interface Smoother extends Binding {
  CompletableFuture<Void> smooth(
      Range range, @Split(halo = 1) ShortBuffer in, @Split @Out ShortBuffer out);
}
