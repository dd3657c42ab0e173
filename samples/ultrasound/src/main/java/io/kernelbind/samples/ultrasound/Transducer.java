package io.kernelbind.samples.ultrasound;

import java.util.ArrayList;
import java.util.List;

/**
 * A spherical bowl with its apex at the origin, which faces along z. Lengths are in millimetres.
 */
record Transducer(double kilohertz, double diameter, double focus) {
  /** In water, in millimetres a millisecond. */
  private static final double SPEED_OF_SOUND = 1500;

  private static final int MOST_PATCHES = 2_000_000;

  /** A piece of the surface that is small enough to count as a point. */
  record Patch(float x, float y, float z, float area) {}

  Transducer {
    if (!(kilohertz >= 1 && kilohertz <= 100_000)) {
      throw new IllegalArgumentException(
          "the frequency must be from 1 to 100000 kHz, not " + kilohertz);
    }
    if (!(focus >= 1 && focus <= 10_000)) {
      throw new IllegalArgumentException("the focus must be from 1 to 10000 mm, not " + focus);
    }
    if (!(diameter >= 1 && diameter <= 2 * focus)) {
      throw new IllegalArgumentException(
          "the diameter must be from 1 mm to twice the focus, not " + diameter);
    }
  }

  double wavelength() {
    return SPEED_OF_SOUND / kilohertz;
  }

  double wavenumber() {
    return 2 * Math.PI / wavelength();
  }

  /** Returns the z of the surface at a distance from the axis. */
  double depthAt(double radius) {
    return focus - Math.sqrt(focus * focus - radius * radius);
  }

  double depth() {
    return depthAt(diameter / 2);
  }

  /** Returns the pressure on the axis by O'Neil's closed form, on the kernel's scale. */
  double onAxis(double z) {
    if (Math.abs(z - focus) < 1e-6) {
      return wavenumber() * depth();
    }
    double toRim = Math.hypot(z - depth(), diameter / 2);
    return Math.abs(2 * Math.sin(wavenumber() * (toRim - z) / 2) / (1 - z / focus));
  }

  /**
   * Cuts the bowl into rings of patches, about {@code perWavelength} to a wavelength each way. The
   * rings lie in pairs at Gauss's points, which is far more exact than even spacing.
   */
  List<Patch> patches(int perWavelength) {
    double spacing = wavelength() / perWavelength;
    if (2 * Math.PI * focus * depth() / (spacing * spacing) > MOST_PATCHES) {
      throw new IllegalArgumentException(
          "the bowl would have more than "
              + MOST_PATCHES
              + " patches. Lower the frequency or --patches.");
    }
    double rim = Math.asin(diameter / 2 / focus);
    int bands = (int) Math.ceil(focus * rim / (2 * spacing));
    double band = rim / bands;
    var patches = new ArrayList<Patch>();
    for (int ring = 0; ring < 2 * bands; ring++) {
      int pair = ring / 2;
      double angle = band * (pair + 0.5 + (ring % 2 - 0.5) / Math.sqrt(3));
      double radius = focus * Math.sin(angle);
      int count = Math.max(4, (int) Math.ceil(2 * Math.PI * radius / spacing));
      double area = Math.PI * radius * focus * band / count;
      for (int i = 0; i < count; i++) {
        double turn = 2 * Math.PI * i / count;
        patches.add(
            new Patch(
                (float) (radius * Math.cos(turn)),
                (float) (radius * Math.sin(turn)),
                (float) depthAt(radius),
                (float) area));
      }
    }
    return patches;
  }
}
