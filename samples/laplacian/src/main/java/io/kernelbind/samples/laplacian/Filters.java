package io.kernelbind.samples.laplacian;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Profile;
import io.kernelbind.Range;
import io.kernelbind.samples.laplacian.FilterKernels.Grid;
import io.kernelbind.samples.laplacian.Pyramid.Level;

/**
 * Three filters, which any thread may use. Each reads one photo and writes another of the same
 * size. The two may be the same, or separate crops of one image. Each runs as one batch, so an
 * array goes up once and comes down once, however many kernels use it.
 */
final class Filters implements AutoCloseable {
  /** How many evenly spaced luminances, from black to white, the edge-aware filters tell apart. */
  static final int TONES = 10;

  private static final int LARGEST_RADIUS = 500;

  private final Device device;
  private final FilterKernels kernels;

  Filters(Device device) {
    this.device = device;
    this.kernels = device.bind(FilterKernels.class);
  }

  /**
   * The local Laplacian filter, which scales fine detail by {@code 1 + detail} and draws no halo
   * around edges. For each tone it remaps the image and builds a pyramid of that. Each coefficient
   * of the result comes from the two pyramids whose tones are closest to the original there.
   */
  void laplacian(Photo from, Photo to, float detail) {
    checkPair(from, to);
    if (!(detail >= -1 && detail <= 10)) {
      throw new IllegalArgumentException("the detail must be from -1 to 10, not " + detail);
    }
    try (var original = new Pyramid(device, from.width(), from.height());
        var remapped = new Pyramid(device, from.width(), from.height());
        var result = new Pyramid(device, from.width(), from.height())) {
      device.batch(
          () -> {
            kernels.luminance(from.range(), from.samples(), from.window(), original.plane(0));
            fillFromBase(original);
            for (int i = 0; i < TONES; i++) {
              collectDetails(original, i / (TONES - 1f), detail, remapped, result);
            }
            original.plane(original.top()).copyTo(result.plane(result.top()));
            collapse(result);
            relight(from, original.plane(0), result.plane(0), to);
          });
    }
  }

  /** A Gaussian blur that reaches {@code radius} pixels, which is three standard deviations. */
  void blur(Photo from, Photo to, int radius) {
    checkPair(from, to);
    checkRadius(radius);
    float[] weights = gaussian(radius);
    try (DeviceArray<float[]> rows = device.allocate(float[].class, 3 * from.pixels())) {
      device.batch(
          () -> {
            kernels.blurRows(from.range(), from.samples(), from.window(), weights, radius, rows);
            kernels.blurColumns(to.range(), rows, weights, radius, to.samples(), to.window());
          });
    }
  }

  /** Smooths the colours over about {@code radius} pixels, but not across edges in luminance. */
  void bilateral(Photo from, Photo to, int radius) {
    checkPair(from, to);
    checkRadius(radius);
    int width = from.width();
    int height = from.height();
    var grid = new Grid((width - 1) / radius + 2, (height - 1) / radius + 2, TONES, radius);
    long floats = 4L * grid.columns() * grid.rows() * grid.tones();
    if (floats > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "a radius of " + radius + " is too small for so large an image");
    }
    Range places = FilterKernels.over(grid.columns(), grid.rows());
    Range allCells = Range.of(grid.columns(), grid.rows(), TONES).local(16, 4, 1).roundedUp();
    try (DeviceArray<float[]> plane = device.allocate(float[].class, from.pixels());
        DeviceArray<float[]> cells = device.allocate(float[].class, floats);
        DeviceArray<float[]> blurred = device.allocate(float[].class, floats)) {
      device.batch(
          () -> {
            kernels.luminance(from.range(), from.samples(), from.window(), plane);
            kernels.splat(places, from.samples(), from.window(), plane, grid, cells);
            kernels.blurGrid(allCells, cells, grid, blurred);
            kernels.slice(to.range(), plane, grid, blurred, to.samples(), to.window());
          });
    }
  }

  Profile profile() {
    return kernels.profile();
  }

  @Override
  public void close() {
    kernels.dispose();
  }

  private void fillFromBase(Pyramid pyramid) {
    for (int i = 0; i < pyramid.top(); i++) {
      Level fine = pyramid.level(i);
      Level coarse = pyramid.level(i + 1);
      kernels.shrink(coarse.range(), fine.plane(), fine.width(), fine.height(), coarse.plane());
    }
  }

  private void collectDetails(
      Pyramid original, float tone, float detail, Pyramid remapped, Pyramid result) {
    float spread = 1 / (TONES - 1f);
    Level base = original.level(0);
    kernels.remap(
        base.range(),
        base.plane(),
        base.width(),
        base.height(),
        tone,
        spread,
        detail,
        remapped.plane(0));
    fillFromBase(remapped);
    for (int i = 0; i < original.top(); i++) {
      Level level = original.level(i);
      kernels.collect(
          level.range(),
          level.plane(),
          level.width(),
          level.height(),
          tone,
          spread,
          remapped.plane(i),
          remapped.plane(i + 1),
          result.plane(i));
    }
  }

  private void collapse(Pyramid details) {
    for (int i = details.top() - 1; i >= 0; i--) {
      Level fine = details.level(i);
      kernels.collapse(
          fine.range(), details.plane(i + 1), fine.width(), fine.height(), fine.plane());
    }
  }

  private void relight(
      Photo from, DeviceArray<float[]> before, DeviceArray<float[]> after, Photo to) {
    kernels.relight(
        from.range(), from.samples(), from.window(), before, after, to.samples(), to.window());
  }

  private static float[] gaussian(int radius) {
    float[] weights = new float[2 * radius + 1];
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      double z = 3.0 * (i - radius) / radius;
      weights[i] = (float) Math.exp(-z * z / 2);
      sum += weights[i];
    }
    for (int i = 0; i < weights.length; i++) {
      weights[i] = (float) (weights[i] / sum);
    }
    return weights;
  }

  private static void checkRadius(int radius) {
    if (radius < 1 || radius > LARGEST_RADIUS) {
      throw new IllegalArgumentException(
          "the radius must be from 1 to " + LARGEST_RADIUS + ", not " + radius);
    }
  }

  private static void checkPair(Photo from, Photo to) {
    if (from.width() != to.width() || from.height() != to.height()) {
      throw new IllegalArgumentException("the input and the output differ in size");
    }
    if (from.partlyOverlaps(to)) {
      throw new IllegalArgumentException("the input and the output partly overlap");
    }
  }
}
