// Random numbers with no state to keep. Each gives element `index` of the stream that `seed` names:
//
//   uint   kb_random_int(ulong seed, ulong index)       any value
//   ulong  kb_random_long(ulong seed, ulong index)
//   float  kb_uniform_float(ulong seed, ulong index)    from 0 to just below 1
//   double kb_uniform_double(ulong seed, ulong index)
//   float  kb_normal_float(ulong seed, ulong index)     with a mean of 0 and a deviation of 1
//   double kb_normal_double(ulong seed, ulong index)
//
// These give a block of the same streams, from element 4 * block or 2 * block, for the price of one:
//
//   uint4   kb_random_int4(ulong seed, ulong block)
//   ulong2  kb_random_long2(ulong seed, ulong block)
//   float4  kb_uniform_float4(ulong seed, ulong block)
//   double2 kb_uniform_double2(ulong seed, ulong block)
//   float4  kb_normal_float4(ulong seed, ulong block)
//   double2 kb_normal_double2(ulong seed, ulong block)
//
// This is the generator:
//
//   uint4 kb_philox(uint4 counter, uint2 key)
//
// Those of double are there where the device has that type.
// io.kernelbind.algorithms.Philox gives the same in Java. They are not fit for cryptography.
#ifndef KERNELBIND_RANDOM_H
#define KERNELBIND_RANDOM_H

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
static inline uint4 kb_philox(uint4 counter, uint2 key) {
  for (int step = 0; step < 10; step++) {
    ulong a = (ulong)counter.x * 0xD2511F53u, b = (ulong)counter.z * 0xCD9E8D57u;
    counter = (uint4)((uint)(b >> 32) ^ counter.y ^ key.x, (uint)b,
                      (uint)(a >> 32) ^ counter.w ^ key.y, (uint)a);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  return counter;
}

// A block holds four 32-bit elements of a stream, or two of 64 bits, for the price of one.
static inline uint4 kb_random_int4(ulong seed, ulong block) {
  return kb_philox((uint4)((uint)block, (uint)(block >> 32), 0, 0),
                   (uint2)((uint)seed, (uint)(seed >> 32)));
}

static inline ulong2 kb_random_long2(ulong seed, ulong block) {
  uint4 bits = kb_random_int4(seed, block);
  return upsample(bits.odd, bits.even);
}

// From 0 to just below 1.
static inline float4 kb_uniform_float4(ulong seed, ulong block) {
  return convert_float4(kb_random_int4(seed, block) >> 8) * 0x1p-24f;
}

// With a mean of 0 and a deviation of 1, by the Box-Muller transform.
static inline float4 kb_normal_float4(ulong seed, ulong block) {
  float4 u = kb_uniform_float4(seed, block);
  float2 radius = sqrt(-2 * log(1 - u.even));
  float2 x = radius * cospi(2 * u.odd), y = radius * sinpi(2 * u.odd);
  return (float4)(x.s0, y.s0, x.s1, y.s1);
}

#define KB_DEFINE_ELEMENT(T, name, lanes)                      \
  static inline T name(ulong seed, ulong index) {              \
    T block[lanes];                                            \
    vstore##lanes(name##lanes(seed, index / lanes), 0, block); \
    return block[index % lanes];                               \
  }

KB_DEFINE_ELEMENT(uint, kb_random_int, 4)
KB_DEFINE_ELEMENT(ulong, kb_random_long, 2)
KB_DEFINE_ELEMENT(float, kb_uniform_float, 4)
KB_DEFINE_ELEMENT(float, kb_normal_float, 4)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static inline double2 kb_uniform_double2(ulong seed, ulong block) {
  return convert_double2(kb_random_long2(seed, block) >> 11) * 0x1p-53;
}

static inline double2 kb_normal_double2(ulong seed, ulong block) {
  double2 u = kb_uniform_double2(seed, block);
  return sqrt(-2 * log(1 - u.x)) * (double2)(cospi(2 * u.y), sinpi(2 * u.y));
}

KB_DEFINE_ELEMENT(double, kb_uniform_double, 2)
KB_DEFINE_ELEMENT(double, kb_normal_double, 2)
#endif

#undef KB_DEFINE_ELEMENT
#endif
