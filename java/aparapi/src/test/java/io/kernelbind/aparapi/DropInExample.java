package io.kernelbind.aparapi;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;

final class DropInExample {
  private DropInExample() {}

  @OpenCL.Resource("square.cl")
  interface Squarer extends OpenCL<Squarer> {
    Squarer square(Range range, @GlobalReadOnly("x") float[] x, @GlobalWriteOnly("y") float[] y);
  }

  static float[] squares(float[] x) {
    float[] y = new float[x.length];
    Squarer squarer = ((OpenCLDevice) Device.best()).bind(Squarer.class);
    squarer.square(Range.create(x.length), x, y).dispose();
    return y;
  }
}
