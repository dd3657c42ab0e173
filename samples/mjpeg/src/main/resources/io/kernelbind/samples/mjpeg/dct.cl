// From pixels to quantised DCT coefficients, in one launch for a whole frame.
//
// A JPEG codes a 4:2:0 picture in units of 16x16 pixels: four blocks of luma, one of Cb and one of
// Cr. Work item (unit, part) makes one such block. It also notes which coefficients are not zero,
// so that the Huffman coder can skip the rest without looking at them.

// cos(k pi / 16) / 2
#define C1 0.490392640f
#define C2 0.461939766f
#define C3 0.415734806f
#define C4 0.353553391f
#define C5 0.277785117f
#define C6 0.191341716f
#define C7 0.097545161f

// Each coefficient's place in the zigzag order.
constant uchar PLACE[64] = {
     0,  1,  5,  6, 14, 15, 27, 28,
     2,  4,  7, 13, 16, 26, 29, 42,
     3,  8, 12, 17, 25, 30, 41, 43,
     9, 11, 18, 24, 31, 40, 44, 53,
    10, 19, 23, 32, 39, 45, 52, 54,
    20, 22, 33, 38, 46, 51, 55, 60,
    21, 34, 37, 47, 50, 56, 59, 61,
    35, 36, 48, 49, 57, 58, 62, 63};

// Transforms all eight columns of a block.
void dct_columns(float8 *r) {
  float8 s0 = r[0] + r[7], s1 = r[1] + r[6], s2 = r[2] + r[5], s3 = r[3] + r[4];
  float8 d0 = r[0] - r[7], d1 = r[1] - r[6], d2 = r[2] - r[5], d3 = r[3] - r[4];
  r[0] = C4 * ((s0 + s3) + (s1 + s2));
  r[4] = C4 * ((s0 + s3) - (s1 + s2));
  r[2] = C2 * (s0 - s3) + C6 * (s1 - s2);
  r[6] = C6 * (s0 - s3) - C2 * (s1 - s2);
  r[1] = C1 * d0 + C3 * d1 + C5 * d2 + C7 * d3;
  r[3] = C3 * d0 - C7 * d1 - C1 * d2 - C5 * d3;
  r[5] = C5 * d0 - C1 * d1 + C7 * d2 + C3 * d3;
  r[7] = C7 * d0 - C5 * d1 + C3 * d2 - C1 * d3;
}

#define COLUMN(r, s) (float8)(r[0].s, r[1].s, r[2].s, r[3].s, r[4].s, r[5].s, r[6].s, r[7].s)

void transpose(const float8 *from, float8 *to) {
  to[0] = COLUMN(from, s0);
  to[1] = COLUMN(from, s1);
  to[2] = COLUMN(from, s2);
  to[3] = COLUMN(from, s3);
  to[4] = COLUMN(from, s4);
  to[5] = COLUMN(from, s5);
  to[6] = COLUMN(from, s6);
  to[7] = COLUMN(from, s7);
}

// Transforms and quantises this item's block, whose samples run from -128 to 127.
void finish(float8 *rows, global const float *scales, global short *coefficients,
            global ulong *nonzero) {
  float8 columns[8];
  dct_columns(rows);
  transpose(rows, columns);
  dct_columns(columns);
  transpose(columns, rows);

  size_t block = get_global_id(0) * 6 + get_global_id(1);
  int table = get_global_id(1) < 4 ? 0 : 8;
  ulong8 bits = 0;
#pragma unroll
  for (int y = 0; y < 8; y++) {
    float8 scaled = rows[y] * vload8(table + y, scales);
    int8 level = convert_int8(scaled + (scaled < 0.0f ? (float8)(-0.5f) : (float8)(0.5f)));
    level = clamp(level, -1023, 1023);
    vstore8(convert_short8(level), block * 8 + y, coefficients);
    bits |= convert_ulong8((level != 0) & 1) << convert_ulong8(vload8(y, PLACE));
  }
  ulong4 four = bits.lo | bits.hi;
  nonzero[block] = four.x | four.y | four.z | four.w;
}

// The first pixel of this item's block. Past the last unit, it lies below the picture.
int2 corner(int width) {
  int across = (width + 15) / 16, unit = get_global_id(0), part = get_global_id(1);
  int2 inside = part < 4 ? (int2)(part % 2, part / 2) : (int2)(0);
  return (int2)(unit % across, unit / across) * 16 + inside * 8;
}

bool is_past_the_end(int width, int height) {
  return get_global_id(0) >= (size_t)((width + 15) / 16) * ((height + 15) / 16);
}

// Eight samples of a plane from `at` on. The plane's last row and column go on for ever.
float8 samples(global const uchar *plane, int2 size, int2 at) {
  global const uchar *row = plane + min(at.y, size.y - 1) * size.x;
  if (at.x + 8 <= size.x) {
    return convert_float8(vload8(0, row + at.x));
  }
  float edge[8];
  for (int i = 0; i < 8; i++) {
    edge[i] = row[min(at.x + i, size.x - 1)];
  }
  return vload8(0, edge);
}

// The same for a chroma plane, which is halved in each direction where it has a sample per pixel.
float8 chroma(global const uchar *plane, int2 size, int2 full, int2 at) {
  float8 sum = 0.0f;
  for (int dy = 0; dy <= full.y; dy++) {
    int2 from = (at << full) + (int2)(0, dy);
    float8 left = samples(plane, size, from);
    if (full.x) {
      float8 right = samples(plane, size, from + (int2)(8, 0));
      left = 0.5f * (float8)(left.even + left.odd, right.even + right.odd);
    }
    sum += left;
  }
  return full.y ? 0.5f * sum : sum;
}

// For planes of Y, Cb and Cr. Grey pictures have a chroma size of 0. Video in the limited range
// (luma 16 to 235, chroma 16 to 240) is stretched to the full range that JPEG uses.
kernel void planar(global const uchar *pixels, int width, int height, int chroma_width,
                   int chroma_height, int limited, global const float *scales,
                   global short *coefficients, global ulong *nonzero) {
  if (is_past_the_end(width, height)) {
    return;
  }
  int part = get_global_id(1);
  int2 at = corner(width), size = (int2)(width, height);
  float8 rows[8];
  if (part < 4) {
    float black = limited ? 16.0f : 0.0f, gain = limited ? 255.0f / 219.0f : 1.0f;
    for (int y = 0; y < 8; y++) {
      rows[y] = (samples(pixels, size, at + (int2)(0, y)) - black) * gain - 128.0f;
    }
  } else {
    int2 small = (int2)(chroma_width, chroma_height), full = (small == size) & 1;
    global const uchar *plane = pixels + width * height + (part - 4) * small.x * small.y;
    float gain = limited ? 255.0f / 224.0f : 1.0f;
    for (int y = 0; y < 8; y++) {
      rows[y] = small.x == 0 ? (float8)(0.0f)
                             : (chroma(plane, small, full, at / 2 + (int2)(0, y)) - 128.0f) * gain;
    }
  }
  for (int y = 0; y < 8; y++) {
    rows[y] = rows[y] < -128.0f ? (float8)(-128.0f) : rows[y] > 127.0f ? (float8)(127.0f) : rows[y];
  }
  finish(rows, scales, coefficients, nonzero);
}

// The weights of blue, green and red in Y, Cb and Cr, after BT.601.
constant float WEIGHTS[9] = {
    0.114f,     0.587f,     0.299f,
    0.5f,       -0.331264f, -0.168736f,
    -0.081312f, -0.418688f, 0.5f};

// For three bytes to a pixel: blue, green and red.
kernel void bgr(global const uchar *pixels, int width, int height, global const float *scales,
                global short *coefficients, global ulong *nonzero) {
  if (is_past_the_end(width, height)) {
    return;
  }
  int part = get_global_id(1), step = part < 4 ? 1 : 2;
  constant float *weight = WEIGHTS + 3 * max(part - 3, 0);
  int2 at = corner(width);
  float8 rows[8];
  for (int y = 0; y < 8; y++) {
    float sums[8] = {0};
    for (int dy = 0; dy < step; dy++) {
      global const uchar *row = pixels + 3 * width * min(at.y + y * step + dy, height - 1);
      for (int dx = 0; dx < step; dx++) {
#pragma unroll
        for (int x = 0; x < 8; x++) {
          global const uchar *pixel = row + 3 * min(at.x + x * step + dx, width - 1);
          sums[x] += weight[0] * pixel[0] + weight[1] * pixel[1] + weight[2] * pixel[2];
        }
      }
    }
    rows[y] = part < 4 ? vload8(0, sums) - 128.0f : vload8(0, sums) * 0.25f;
  }
  finish(rows, scales, coefficients, nonzero);
}
