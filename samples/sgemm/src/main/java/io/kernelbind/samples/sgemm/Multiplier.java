package io.kernelbind.samples.sgemm;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.samples.Report;
import io.kernelbind.tuner.Tuner;
import io.kernelbind.tuner.Tuning;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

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

  /** The values of the kernel's defines, by name. */
  private final ToIntFunction<String> shape;

  private final Device device;
  private final Tiles tiles;

  /** With a shape that any device can run. */
  Multiplier(Device device) {
    this(device, name -> name.startsWith("SHARE") ? 4 : device.maxWorkGroupSize() >= 256 ? 16 : 8);
  }

  Multiplier(Device device, ToIntFunction<String> shape) {
    this.device = device;
    this.shape = shape;
    Program program = Program.of(Tiles.class).profiled();
    for (String name : List.of("ITEMS_X", "ITEMS_Y", "SHARE_X", "SHARE_Y", "DEPTH")) {
      program = program.define(name, shape.applyAsInt(name));
    }
    this.tiles = device.bind(Tiles.class, program);
  }

  /** Varies the shape in 243 ways, of which the tuner leaves out those that the device refuses. */
  static Tuning tune(Device device, Matrix a, Matrix b, UnaryOperator<Tuner<Tiles>> options) {
    return options
        .apply(Tuner.of(device, Tiles.class))
        .define("ITEMS_X", 8, 16, 32)
        .define("ITEMS_Y", 4, 8, 16)
        .define("SHARE_X", 2, 4, 8)
        .define("SHARE_Y", 2, 4, 8)
        .define("DEPTH", 8, 16, 32)
        .arrays(a.values, b.values)
        .problemSize(a.rows, a.columns, b.columns)
        .tuneReturning((tiles, choice) -> multiply(device, tiles, choice::get, a, b).values);
  }

  Matrix multiply(Matrix a, Matrix b) {
    return multiply(device, tiles, shape, a, b);
  }

  /** Multiplies what is on the device already. */
  void multiply(
      int m, int k, int n, DeviceArray<float[]> a, DeviceArray<float[]> b, DeviceArray<float[]> c) {
    tiles.multiply(range(shape, m, n), m, k, n, a, b, c);
  }

  Profile profile() {
    return tiles.profile();
  }

  @Override
  public void close() {
    tiles.dispose();
  }

  private static Matrix multiply(
      Device device, Tiles tiles, ToIntFunction<String> shape, Matrix a, Matrix b) {
    if (a.columns != b.rows) {
      throw new IllegalArgumentException(
          "the first matrix has "
              + Report.count(a.columns, "column", "columns")
              + " but the second "
              + Report.count(b.rows, "row", "rows"));
    }
    var c = new Matrix(a.rows, b.columns);
    try (Scope scope = device.scope()) {
      DeviceArray<float[]> onC = scope.allocate(float[].class, c.values.length);
      Range range = range(shape, c.rows, c.columns);
      tiles.multiply(
          range, a.rows, a.columns, b.columns, scope.upload(a.values), scope.upload(b.values), onC);
      onC.read(c.values);
    }
    return c;
  }

  /** The local size is the one that the kernel requires. */
  private static Range range(ToIntFunction<String> shape, int rows, int columns) {
    return Range.of(
            (columns - 1) / shape.applyAsInt("SHARE_X") + 1,
            (rows - 1) / shape.applyAsInt("SHARE_Y") + 1)
        .roundedUp();
  }
}
