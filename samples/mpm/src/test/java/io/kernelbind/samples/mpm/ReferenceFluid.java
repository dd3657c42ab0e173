package io.kernelbind.samples.mpm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The same method in plain Java, in doubles and with no fixed point. */
final class ReferenceFluid {
  private ReferenceFluid() {}

  static Particle[] step(World world, Particle[] particles) {
    double[][][] grid = new double[world.nodes()][world.nodes()][3];
    for (Particle p : particles) {
      double push = 4.0 * world.dt() * world.stiffness() * (1 - p.volume());
      for (Node n : nodesOf(p)) {
        double[] node = grid[n.i][n.j];
        node[0] += n.weight * (p.vx() + (p.dxx() + push) * n.dx + p.dxy() * n.dy);
        node[1] += n.weight * (p.vy() + p.dyx() * n.dx + (p.dyy() + push) * n.dy);
        node[2] += n.weight;
      }
    }
    for (int i = 0; i < world.nodes(); i++) {
      for (int j = 0; j < world.nodes(); j++) {
        double[] node = grid[i][j];
        if (node[2] > 0) {
          node[0] = insideWalls(world, i, node[0] / node[2]);
          node[1] = insideWalls(world, j, node[1] / node[2] - world.dt() * world.gravity());
        }
      }
    }
    return Arrays.stream(particles).map(p -> moved(p, grid, world.dt())).toArray(Particle[]::new);
  }

  private static Particle moved(Particle p, double[][][] grid, float dt) {
    double[] v = new double[2];
    double[][] gradient = new double[2][2];
    for (Node n : nodesOf(p)) {
      for (int axis = 0; axis < 2; axis++) {
        double share = n.weight * grid[n.i][n.j][axis];
        v[axis] += share;
        gradient[axis][0] += 4 * share * n.dx;
        gradient[axis][1] += 4 * share * n.dy;
      }
    }
    return new Particle(
        (float) (p.x() + dt * v[0]),
        (float) (p.y() + dt * v[1]),
        (float) v[0],
        (float) v[1],
        (float) gradient[0][0],
        (float) gradient[0][1],
        (float) gradient[1][0],
        (float) gradient[1][1],
        (float) (p.volume() * (1 + dt * (gradient[0][0] + gradient[1][1]))));
  }

  private static double insideWalls(World world, int index, double velocity) {
    if (index <= world.wall()) {
      return Math.max(velocity, 0);
    }
    return index >= world.wall() + world.cells() ? Math.min(velocity, 0) : velocity;
  }

  private static List<Node> nodesOf(Particle p) {
    var nodes = new ArrayList<Node>();
    for (int i = Math.round(p.x()) - 1; i <= Math.round(p.x()) + 1; i++) {
      for (int j = Math.round(p.y()) - 1; j <= Math.round(p.y()) + 1; j++) {
        double dx = i - (double) p.x();
        double dy = j - (double) p.y();
        nodes.add(new Node(i, j, dx, dy, spline(dx) * spline(dy)));
      }
    }
    return nodes;
  }

  private static double spline(double d) {
    return Math.abs(d) < 0.5 ? 0.75 - d * d : Math.pow(1.5 - Math.abs(d), 2) / 2;
  }

  private record Node(int i, int j, double dx, double dy, double weight) {}
}
