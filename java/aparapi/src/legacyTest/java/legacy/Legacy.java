package legacy;

import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import com.aparapi.opencl.OpenCLAdapter;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Compiled against Aparapi 3, and run against the drop-in. */
@SuppressWarnings("deprecation")
public final class Legacy {
  interface Scaler extends OpenCL<Scaler> {
    @Kernel("{ size_t i = get_global_id(0); out[i] = factor * in[i]; }")
    Scaler scale(
        Range range,
        @Put @GlobalReadOnly("in") int[] in,
        @Get @GlobalWriteOnly("out") int[] out,
        @Arg("factor") int factor);
  }

  static final class JavaScaler extends OpenCLAdapter<Scaler> implements Scaler {
    @Override
    public Scaler scale(Range range, int[] in, int[] out, int factor) {
      Arrays.setAll(out, i -> factor * in[i]);
      return this;
    }
  }

  private static final String NEGATING =
      "kernel void scale(global int *in, global int *out, int factor) {"
          + " out[get_global_id(0)] = -factor * in[get_global_id(0)]; }";

  private Legacy() {}

  /** Triples 1 and 2 with the annotation's source, a string, a stream, and in Java. */
  public static List<String> triple() {
    OpenCLDevice device = (OpenCLDevice) KernelManager.instance().bestDevice();
    var stream = new ByteArrayInputStream(NEGATING.getBytes(StandardCharsets.UTF_8));
    List<String> results = new ArrayList<>();
    for (Scaler scaler :
        List.of(
            device.bind(Scaler.class),
            device.bind(Scaler.class, NEGATING),
            device.bind(Scaler.class, stream),
            new JavaScaler())) {
      int[] in = {1, 2};
      int[] out = new int[2];
      scaler.begin().put(in).scale(device.createRange(2), in, out, 3).get(out).end().dispose();
      results.add(Arrays.toString(out));
    }
    return results;
  }

  /** The steps of a call that took no negative time. */
  public static List<String> profile() {
    Scaler scaler = ((OpenCLDevice) Device.best()).bind(Scaler.class);
    scaler.scale(Range.create(2), new int[2], new int[2], 3);
    List<String> steps = new ArrayList<>();
    for (ProfileInfo step : scaler.getProfileInfo()) {
      Object type = step.getType();
      if (step.getQueued() <= step.getSubmit() && step.getStart() <= step.getEnd()) {
        steps.add(type + " " + step.getLabel());
      }
    }
    scaler.dispose();
    return steps;
  }

  /** The best device, found in each of the ways that programs use. */
  public static List<Long> deviceIds() {
    Device best = KernelManager.instance().getDefaultPreferences().getPreferredDevice(null);
    List<Device> found = new ArrayList<>(List.of(best, Device.best()));
    found.add(OpenCLDevice.select(device -> device.equals(best) ? device : null));
    found.add(OpenCLDevice.select((left, right) -> left.equals(best) ? left : right));
    for (OpenCLPlatform platform : new OpenCLPlatform().getOpenCLPlatforms()) {
      platform.getOpenCLDevices().stream().filter(best::equals).forEach(found::add);
    }
    return found.stream().map(Device::getDeviceId).toList();
  }

  /** The roots of 4 and 9 plus one, and whether a device found them. */
  public static String roots() {
    float[] roots = {4, 9};
    com.aparapi.Kernel kernel =
        new com.aparapi.Kernel() {
          @Local final float[] shared = new float[2];

          @Override
          public void run() {
            shared[getLocalId()] =
                getPassId() == 0 ? sqrt(roots[getGlobalId()]) : roots[getGlobalId()];
            localBarrier();
            roots[getGlobalId()] = shared[getLocalId()] + getPassId();
          }
        };
    kernel.setExplicit(true);
    kernel.put(roots).execute(Range.create(2), 2).get(roots).dispose();
    return Arrays.toString(roots) + " " + kernel.isRunningCL();
  }
}
