package example;

import example.Particles.Float2;
import example.Particles.Particle;
import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.Arrays;

public final class Main {
  public static void main(String[] args) {
    Device device = Device.best();

    float[] values = {1, 2, 3};
    try (Scale scale = device.bind(Scale.class)) {
      scale.scale(Range.of(values.length), values, 2);
    }
    System.out.println("scaled " + Arrays.toString(values));

    Particle[] swarm = {new Particle(new Float2(0, 1), new Float2(4, 2))};
    try (Particles particles = device.bind(Particles.class)) {
      particles.advance(Range.of(swarm.length), swarm, 0.5f);
    }
    System.out.println("moved to " + swarm[0].position());

    int[] x = {2};
    try (Power power = device.bind(Power.class, Program.of(Power.class).define("EXPONENT", 3));
        Offset offset = device.bind(Offset.class)) {
      power.power(Range.of(1), x);
      offset.offset(Range.of(1), x);
    }
    System.out.println("cubed and offset " + x[0]);

    try (Halver halver = device.bind(Halver.class)) {
      halver.halve(Range.of(1), x);
    }
    System.out.println("halved in Java " + x[0]);
  }
}
