package io.kernelbind.samples.laplacian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The filters in plain Java, in doubles, one whole image at a time. */
final class ReferenceFilters {
  private static final int STEPS = Filters.TONES - 1;

  private ReferenceFilters() {}

  static Photo laplacian(Photo photo, double detail) {
    Plane grey = luminance(photo);
    var remapped = new ArrayList<Plane>();
    for (int i = 0; i <= STEPS; i++) {
      double tone = (double) i / STEPS;
      remapped.add(
          grey.map(
              (x, y) -> {
                double d = grey.at(x, y) - tone;
                return grey.at(x, y) + detail * d * Math.exp(-Math.pow(d * STEPS, 2) / 2);
              }));
    }
    return relit(photo, rebuilt(grey, remapped));
  }

  static Photo blur(Photo photo, int radius) {
    Photo result = Photo.black(photo.width(), photo.height());
    for (int channel = 0; channel < 3; channel++) {
      int c = channel;
      Plane plane = Plane.of(photo.width(), photo.height(), (x, y) -> photo.get(x, y, c));
      store(
          result,
          c,
          (x, y) -> {
            double sum = 0;
            double total = 0;
            for (int j = -radius; j <= radius; j++) {
              for (int i = -radius; i <= radius; i++) {
                double weight = Math.exp(-4.5 * (i * i + j * j) / (radius * radius));
                sum += weight * plane.at(x + i, y + j);
                total += weight;
              }
            }
            return sum / total;
          });
    }
    return result;
  }

  /** Builds no grid: it weighs each pixel by all the ways from it, through the grid, to another. */
  static Photo bilateral(Photo photo, int spacing) {
    Plane grey = luminance(photo);
    int right = ((photo.width() - 1) / spacing + 2) * spacing - spacing / 2;
    int bottom = ((photo.height() - 1) / spacing + 2) * spacing - spacing / 2;
    Photo result = Photo.black(photo.width(), photo.height());
    for (int channel = 0; channel < 3; channel++) {
      int c = channel;
      Plane plane = grey.map((x, y) -> photo.get(x, y, c));
      store(
          result,
          c,
          (x, y) -> {
            double sum = 0;
            double total = 0;
            for (int j = -spacing / 2; j < bottom; j++) {
              for (int i = -spacing / 2; i < right; i++) {
                double weight =
                    coupling(Math.floorDiv(i + spacing / 2, spacing), (double) x / spacing)
                        * coupling(Math.floorDiv(j + spacing / 2, spacing), (double) y / spacing)
                        * coupling(grey.at(i, j) * STEPS, grey.at(x, y) * STEPS);
                sum += weight * plane.at(i, j);
                total += weight;
              }
            }
            return sum / total;
          });
    }
    return result;
  }

  private static double coupling(double from, double to) {
    double sum = 0;
    for (int a = (int) from; a <= (int) from + 1; a++) {
      for (int b = (int) to; b <= (int) to + 1; b++) {
        sum += tent(from - a) * tent((a - b) / 2.0) * tent(to - b);
      }
    }
    return sum;
  }

  private static Plane rebuilt(Plane grey, List<Plane> remapped) {
    if (grey.width == 1 && grey.height == 1) {
      return grey;
    }
    List<Plane> coarser = remapped.stream().map(Plane::halved).toList();
    Plane base = rebuilt(grey.halved(), coarser);
    return grey.map(
        (x, y) -> {
          double value = base.enlargedAt(x, y);
          for (int i = 0; i <= STEPS; i++) {
            double detail = remapped.get(i).at(x, y) - coarser.get(i).enlargedAt(x, y);
            value += tent(grey.at(x, y) * STEPS - i) * detail;
          }
          return value;
        });
  }

  private static Plane luminance(Photo p) {
    return Plane.of(
        p.width(),
        p.height(),
        (x, y) ->
            (0.299 * p.get(x, y, 0) + 0.587 * p.get(x, y, 1) + 0.114 * p.get(x, y, 2)) / 65535);
  }

  private static Photo relit(Photo photo, Plane after) {
    Plane before = luminance(photo);
    Photo result = Photo.black(photo.width(), photo.height());
    for (int channel = 0; channel < 3; channel++) {
      int c = channel;
      store(
          result,
          c,
          (x, y) -> {
            double ratio = (after.at(x, y) + 0.02) / (before.at(x, y) + 0.02);
            return 65535 * ((photo.get(x, y, c) / 65535.0 + 0.02) * ratio - 0.02);
          });
    }
    return result;
  }

  private static void store(Photo photo, int channel, Values values) {
    for (int y = 0; y < photo.height(); y++) {
      for (int x = 0; x < photo.width(); x++) {
        photo.set(x, y, channel, (int) Math.max(0, Math.min(65535, Math.round(values.at(x, y)))));
      }
    }
  }

  private static double tent(double distance) {
    return Math.max(0, 1 - Math.abs(distance));
  }

  private interface Values {
    double at(int x, int y);
  }

  private static final class Plane {
    final int width;
    final int height;
    final double[] values;

    private Plane(int width, int height) {
      this.width = width;
      this.height = height;
      this.values = new double[width * height];
    }

    static Plane of(int width, int height, Values values) {
      var plane = new Plane(width, height);
      Arrays.setAll(plane.values, i -> values.at(i % width, i / width));
      return plane;
    }

    Plane map(Values others) {
      return of(width, height, others);
    }

    double at(int x, int y) {
      return values[
          Math.max(0, Math.min(height - 1, y)) * width + Math.max(0, Math.min(width - 1, x))];
    }

    Plane halved() {
      return of((width + 1) / 2, (height + 1) / 2, (x, y) -> around(2 * x + 0.5, 2 * y + 0.5, 2));
    }

    double enlargedAt(int x, int y) {
      return around((x - 0.5) / 2, (y - 0.5) / 2, 1);
    }

    private double around(double x, double y, int reach) {
      double sum = 0;
      for (int j = (int) y - 2; j <= y + 2; j++) {
        for (int i = (int) x - 2; i <= x + 2; i++) {
          sum += tent((i - x) / reach) * tent((j - y) / reach) * at(i, j);
        }
      }
      return sum / (reach * reach);
    }
  }
}
