package io.kernelbind.samples.benchmarks;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;

/** Aparapi's API. The class path decides whether that is Aparapi or the drop-in. */
final class AparapiLibrary implements Library {
  @OpenCL.Source(SOURCE)
  interface Bench extends OpenCL<Bench> {
    Bench twice(Range range, @GlobalReadOnly("x") float[] x, @GlobalWriteOnly("y") float[] y);

    Bench rows(
        Range range,
        @GlobalReadWrite("mid") float[] mid,
        @GlobalReadWrite("basis") float[] basis,
        @GlobalReadWrite("pixels") int[] pixels);

    Bench columns(
        Range range,
        @GlobalReadWrite("terms") int[] terms,
        @GlobalReadWrite("basis") float[] basis,
        @GlobalReadWrite("mid") float[] mid);
  }

  private final OpenCLDevice device;

  AparapiLibrary(String name) {
    device = named(name);
  }

  static OpenCLDevice named(String name) {
    return OpenCLDevice.listDevices(null).stream()
        .filter(each -> each.getName().strip().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("no device is named " + name));
  }

  @Override
  public String deviceName() {
    return device.getName();
  }

  @Override
  public boolean isCpu() {
    return device.getType() == Device.TYPE.CPU;
  }

  @Override
  public Trial open(Task task, int size) {
    return switch (task) {
      case KERNEL_CALL -> SubclassTrials.call(device, size);
      case FRESH_KERNEL -> SubclassTrials.fresh(device, size);
      case FIRST_KERNEL -> SubclassTrials.first(device, size);
      case KERNEL_CLASSIC -> SubclassTrials.classic(device, Classic.numbered(size));
      default -> new ArrayTrials(() -> new Bound(device.bind(Bench.class))).open(task, size);
    };
  }

  private record Bound(Bench bench) implements ArrayTrials.Bound {
    @Override
    public Runnable twice(float[] x, float[] y, int group) {
      Range range = Range.create(x.length, group);
      return () -> bench.twice(range, x, y);
    }

    @Override
    public void transform(ArrayTrials.Frame frame) {
      Range range = Range.create3D(8, 8, Frames.BLOCKS, 8, 8, 1);
      bench.rows(range, frame.mid, frame.basis, frame.pixels);
      bench.columns(range, frame.terms, frame.basis, frame.mid);
    }

    @Override
    public void dispose() {
      bench.dispose();
    }
  }
}
