package io.kernelbind.samples.sgemm;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.samples.Report;

/** Multiplies matrices of any size on a device. Any thread may use it. */
final class Multiplier implements AutoCloseable {
  @Source(resource = "sgemm.cl")
  interface Tiles extends Binding {
    void multiply(
        Range range,
        int m,
        int k,
        int n,
        DeviceArray<float[]> a,
        DeviceArray<float[]> b,
        DeviceArray<float[]> c);
  }

  /** Each work-item makes a square of the product with this side. */
  private static final int SHARE = 4;

  private final Device device;
  private final Tiles tiles;

  Multiplier(Device device) {
    this.device = device;
    int side = device.maxWorkGroupSize() >= 16 * 16 ? 16 : 8;
    Program program = Program.of(Tiles.class).define("SIDE", side).define("SHARE", SHARE);
    this.tiles = device.bind(Tiles.class, program.profiled());
  }

  Matrix multiply(Matrix a, Matrix b) {
    if (a.columns != b.rows) {
      throw new IllegalArgumentException(
          "the first matrix has "
              + Report.count(a.columns, "column", "columns")
              + " but the second "
              + Report.count(b.rows, "row", "rows"));
    }
    var c = new Matrix(a.rows, b.columns);
    // The local size is the one that the kernel requires.
    Range range =
        Range.of((c.columns + SHARE - 1) / SHARE, (c.rows + SHARE - 1) / SHARE).roundedUp();
    try (DeviceArray<float[]> onA = device.allocate(float[].class, a.values.length);
        DeviceArray<float[]> onB = device.allocate(float[].class, b.values.length);
        DeviceArray<float[]> onC = device.allocate(float[].class, c.values.length)) {
      onA.write(a.values);
      onB.write(b.values);
      tiles.multiply(range, a.rows, a.columns, b.columns, onA, onB, onC);
      onC.read(c.values);
    }
    return c;
  }

  Profile profile() {
    return tiles.profile();
  }

  @Override
  public void close() {
    tiles.dispose();
  }
}
