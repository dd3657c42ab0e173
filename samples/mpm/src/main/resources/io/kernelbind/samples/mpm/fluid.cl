// A weakly compressible fluid in a box, by the moving-least-squares material point method.
// The unit of length is a cell of the grid, and every particle has a mass of 1.

typedef struct {
  float x, y, vx, vy;
  float dxx, dxy, dyx, dyy;  // the gradient of the velocity: dxy is d(vx)/dy
  float volume;              // relative to its volume at rest
} Particle;

typedef struct {
  int nodes;  // along each side of the box
  int wall;   // how many of those are inside each wall
  float dt, gravity, stiffness;
} World;

// Nodes sum in fixed point. OpenCL 1.2 has no atomic float addition, and whole numbers give the
// same sum in any order, so every run is the same. Momentum is in cells per step, which is below 1.
#define UNIT 0x1p22f

// A particle touches 3 x 3 nodes. This is the quadratic B-spline of its distance from one.
float weight_at(float distance) {
  float d = fabs(distance);
  return d < 0.5f ? 0.75f - d * d : 0.5f * (1.5f - d) * (1.5f - d);
}

// Hands each particle's mass and momentum, and the push of its pressure, to the grid.
kernel void scatter(global const Particle* particles, int count, World world, global int* sums) {
  if (get_global_id(0) >= count) return;
  Particle p = particles[get_global_id(0)];
  float push = 4 * world.dt * world.stiffness * (1 - p.volume);
  int left = (int)(p.x - 0.5f), bottom = (int)(p.y - 0.5f);
  for (int j = bottom; j < bottom + 3; j++) {
    for (int i = left; i < left + 3; i++) {
      float dx = i - p.x, dy = j - p.y, mass = UNIT * weight_at(dx) * weight_at(dy);
      global int* node = sums + 3 * (j * world.nodes + i);
      float vx = p.vx + (p.dxx + push) * dx + p.dxy * dy;
      float vy = p.vy + p.dyx * dx + (p.dyy + push) * dy;
      atomic_add(node, (int)rint(mass * vx * world.dt));
      atomic_add(node + 1, (int)rint(mass * vy * world.dt));
      atomic_add(node + 2, (int)rint(mass));
    }
  }
}

// Turns each node's sums into a velocity, under gravity and inside the walls, and clears them.
kernel void settle(global int* sums, World world, global float2* velocities) {
  int node = get_global_id(0), i = node % world.nodes, j = node / world.nodes;
  if (j >= world.nodes) return;
  int3 sum = vload3(node, sums);
  vstore3((int3)0, node, sums);
  float vx = 0, vy = 0;
  if (sum.z > 0) {
    vx = sum.x / (sum.z * world.dt);
    vy = sum.y / (sum.z * world.dt) - world.dt * world.gravity;
  }
  int far = world.nodes - 1 - world.wall;
  if ((i <= world.wall && vx < 0) || (i >= far && vx > 0)) vx = 0;
  if ((j <= world.wall && vy < 0) || (j >= far && vy > 0)) vy = 0;
  velocities[node] = (float2)(vx, vy);
}

// Reads each particle's velocity and its gradient back from the grid, and moves it.
kernel void gather(global Particle* particles, int count, World world,
                   global const float2* velocities) {
  if (get_global_id(0) >= count) return;
  global Particle* p = particles + get_global_id(0);
  float2 v = 0, alongX = 0, alongY = 0;
  int left = (int)(p->x - 0.5f), bottom = (int)(p->y - 0.5f);
  for (int j = bottom; j < bottom + 3; j++) {
    for (int i = left; i < left + 3; i++) {
      float dx = i - p->x, dy = j - p->y;
      float2 share = weight_at(dx) * weight_at(dy) * velocities[j * world.nodes + i];
      v += share;
      alongX += 4 * dx * share;
      alongY += 4 * dy * share;
    }
  }
  // Whatever the physics does, a particle's nodes stay on the grid.
  p->x = fmin(fmax(p->x + world.dt * v.x, 1), world.nodes - 2);
  p->y = fmin(fmax(p->y + world.dt * v.y, 1), world.nodes - 2);
  p->vx = v.x;
  p->vy = v.y;
  p->dxx = alongX.x;
  p->dxy = alongY.x;
  p->dyx = alongX.y;
  p->dyy = alongY.y;
  p->volume *= 1 + world.dt * (alongX.x + alongY.y);
}

// Draws each particle as a disc, in a shade from 1 (still) to `shades` (fast). The fastest shows.
kernel void draw(global const Particle* particles, int count, World world, int side, int shades,
                 global int* picture) {
  if (get_global_id(0) >= count) return;
  Particle p = particles[get_global_id(0)];
  float box = world.nodes - 1 - 2 * world.wall, scale = side / box;
  float x = (p.x - world.wall) * scale, y = side - (p.y - world.wall) * scale;
  float radius = fmax(0.55f * scale, 0.75f);
  float speed = hypot(p.vx, p.vy) / sqrt(2 * world.gravity * box);  // 1 after a fall from the top
  int shade = 1 + (int)(fmin(speed, 1) * (shades - 1));
  for (int j = max((int)(y - radius), 0); j <= min((int)(y + radius), side - 1); j++) {
    for (int i = max((int)(x - radius), 0); i <= min((int)(x + radius), side - 1); i++) {
      float dx = i + 0.5f - x, dy = j + 0.5f - y;
      if (dx * dx + dy * dy <= radius * radius) atomic_max(picture + j * side + i, shade);
    }
  }
}
