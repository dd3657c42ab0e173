// A photo is 16-bit RGB, interleaved. A plane is one float for each pixel, row by row.
// Ranges are rounded up to whole groups, so each kernel first drops the items past the edge.

typedef struct {
  int left, top, width, height, stride;
} Window;

int pixel_in(Window window, int x, int y) {
  return (window.top + y) * window.stride + window.left + x;
}

float nearest_in(global const float* plane, int width, int height, int x, int y) {
  return plane[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

kernel void luminance(global const ushort* photo, Window window, global float* plane) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= window.width || y >= window.height) return;
  float3 colour = convert_float3(vload3(pixel_in(window, x, y), photo)) / 65535;
  plane[y * window.width + x] = 0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z;
}

// Gives each pixel its new luminance and keeps its hue. `from` and `to` may be one array.
kernel void relight(global const ushort* from, Window source, global const float* before,
                    global const float* after, global ushort* to, Window target) {
  int x = get_global_id(0), y = get_global_id(1), i = y * source.width + x;
  if (x >= source.width || y >= source.height) return;
  float3 colour = convert_float3(vload3(pixel_in(source, x, y), from));
  float black = 0.02f;  // keeps the ratio tame in the shadows
  colour = (colour + 65535 * black) * (after[i] + black) / (before[i] + black) - 65535 * black;
  vstore3(convert_ushort3_sat_rte(colour), pixel_in(target, x, y), to);
}

// ---- Local Laplacian filter. Each level of a pyramid is half as large, rounded up. ----

// The value at (x, y) of the next coarser level, enlarged bilinearly to width x height.
float enlarged(global const float* coarse, int width, int height, int x, int y) {
  int w = (width + 1) / 2, h = (height + 1) / 2;
  int nearX = x / 2, farX = nearX + 2 * (x & 1) - 1;
  int nearY = y / 2, farY = nearY + 2 * (y & 1) - 1;
  return (9 * nearest_in(coarse, w, h, nearX, nearY) + 3 * nearest_in(coarse, w, h, farX, nearY) +
          3 * nearest_in(coarse, w, h, nearX, farY) + nearest_in(coarse, w, h, farX, farY)) / 16;
}

// Stretches the differences from `tone` that are about `spread` or less. Edges are left alone.
kernel void remap(global const float* plane, int width, int height, float tone, float spread,
                  float detail, global float* remapped) {
  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  if (x >= width || y >= height) return;
  float difference = plane[i] - tone, z = difference / spread;
  remapped[i] = plane[i] + detail * difference * exp(-z * z / 2);
}

// One item for each coarse pixel, with the weights 1 3 3 1 each way.
kernel void shrink(global const float* fine, int width, int height, global float* coarse) {
  int x = get_global_id(0), y = get_global_id(1), w = (width + 1) / 2;
  if (x >= w || y >= (height + 1) / 2) return;
  float sum = 0;
  for (int j = -1; j <= 2; j++) {
    for (int i = -1; i <= 2; i++) {
      int weight = (i == 0 || i == 1 ? 3 : 1) * (j == 0 || j == 1 ? 3 : 1);
      sum += weight * nearest_in(fine, width, height, 2 * x + i, 2 * y + j);
    }
  }
  coarse[y * w + x] = sum / 64;
}

// Adds one level of a remapped image's detail, wherever the original is close to its tone.
kernel void collect(global const float* original, int width, int height, float tone, float spread,
                    global const float* fine, global const float* coarse, global float* details) {
  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  if (x >= width || y >= height) return;
  float share = 1 - fabs(original[i] - tone) / spread;
  if (share > 0) details[i] += share * (fine[i] - enlarged(coarse, width, height, x, y));
}

kernel void collapse(global const float* coarse, int width, int height, global float* details) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  details[y * width + x] += enlarged(coarse, width, height, x, y);
}

// ---- Gaussian blur: along the rows, then down the columns. ----

kernel void blurRows(global const ushort* photo, Window window, constant float* weights, int radius,
                     global float* rows) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= window.width || y >= window.height) return;
  float3 sum = 0;
  for (int i = -radius; i <= radius; i++) {
    int pixel = pixel_in(window, clamp(x + i, 0, window.width - 1), y);
    sum += weights[radius + i] * convert_float3(vload3(pixel, photo));
  }
  vstore3(sum, y * window.width + x, rows);
}

kernel void blurColumns(global const float* rows, constant float* weights, int radius,
                        global ushort* photo, Window window) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= window.width || y >= window.height) return;
  float3 sum = 0;
  for (int i = -radius; i <= radius; i++) {
    sum += weights[radius + i] * vload3(clamp(y + i, 0, window.height - 1) * window.width + x, rows);
  }
  vstore3(convert_ushort3_sat_rte(sum), pixel_in(window, x, y), photo);
}

// ---- Bilateral grid: a cell holds (sum of colours, count) for one place and one tone. ----

typedef struct {
  int columns, rows, tones, spacing;
} Grid;

int cell_in(Grid grid, int x, int y, int z) { return (y * grid.columns + x) * grid.tones + z; }

// The tone just below a luminance, and how far the luminance is towards the next.
int tone_of(Grid grid, float value, float* above) {
  float z = value * (grid.tones - 1);
  int below = clamp((int)z, 0, grid.tones - 2);
  *above = z - below;
  return below;
}

// One item for each place. It alone writes that place's cells, so it needs no atomics.
kernel void splat(global const ushort* photo, Window window, global const float* plane, Grid grid,
                  global float4* cells) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= grid.columns || y >= grid.rows) return;
  int left = x * grid.spacing - grid.spacing / 2, top = y * grid.spacing - grid.spacing / 2;
  for (int j = top; j < top + grid.spacing; j++) {
    for (int i = left; i < left + grid.spacing; i++) {
      int u = clamp(i, 0, window.width - 1), v = clamp(j, 0, window.height - 1);
      float4 colour = (float4)(convert_float3(vload3(pixel_in(window, u, v), photo)), 1);
      float above;
      int cell = cell_in(grid, x, y, tone_of(grid, plane[v * window.width + u], &above));
      cells[cell] += (1 - above) * colour;
      cells[cell + 1] += above * colour;
    }
  }
}

// Blurs with the weights 1 2 1 along each of the three axes.
kernel void blurGrid(global const float4* cells, Grid grid, global float4* blurred) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= grid.columns || y >= grid.rows) return;
  float4 sum = 0;
  for (int j = max(y - 1, 0); j <= min(y + 1, grid.rows - 1); j++) {
    for (int i = max(x - 1, 0); i <= min(x + 1, grid.columns - 1); i++) {
      for (int k = max(z - 1, 0); k <= min(z + 1, grid.tones - 1); k++) {
        float weight = 1 << ((i == x) + (j == y) + (k == z));
        sum += weight * cells[cell_in(grid, i, j, k)];
      }
    }
  }
  blurred[cell_in(grid, x, y, z)] = sum;
}

kernel void slice(global const float* plane, Grid grid, global const float4* cells,
                  global ushort* photo, Window window) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= window.width || y >= window.height) return;
  float right = (float)(x % grid.spacing) / grid.spacing;
  float down = (float)(y % grid.spacing) / grid.spacing;
  float above;
  int z = tone_of(grid, plane[y * window.width + x], &above);
  float4 sum = 0;
  for (int j = 0; j < 2; j++) {
    for (int i = 0; i < 2; i++) {
      int cell = cell_in(grid, x / grid.spacing + i, y / grid.spacing + j, z);
      float weight = (i ? right : 1 - right) * (j ? down : 1 - down);
      sum += weight * ((1 - above) * cells[cell] + above * cells[cell + 1]);
    }
  }
  vstore3(convert_ushort3_sat_rte(sum.xyz / sum.w), pixel_in(window, x, y), photo);
}
