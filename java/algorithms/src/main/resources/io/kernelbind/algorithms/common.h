// What the algorithms' kernels share. Java defines:
//   GROUP   the items of a work-group: 256 on a GPU, and 1 on a CPU
//   NVIDIA  whether inline PTX may be used
// Each group takes one span of the array, whose length is a multiple of any tile's. If the includer
// defines ROWS, the array has rows of n, each with spans of its own, and a kernel moves to its ROW.
#include <kernelbind/group.h>
#include "key.h"

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define ME ((uint)get_local_id(0))
#define BEGIN (PART * span)
#define END min(n, BEGIN + span)
#define UNROLL _Pragma("unroll")

#ifdef ROWS
#define PARTS ((uint)((n - 1) / span + 1))
#define ROW ((ulong)((uint)get_group_id(0) / PARTS))
#define PART ((uint)get_group_id(0) % PARTS)
#define UNALIGNED(pointer) (-(size_t)(pointer) % 16 / BYTES)
#else
#define PART get_group_id(0)
#define UNALIGNED(pointer) 0
#endif

#if GROUP == 1
#define SYNC
#define COUNT(at) ((*(at))++)
#else
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define COUNT(at) atomic_inc(at)
#endif

// A wait for an earlier group takes microseconds. After seconds the launch fails, and frees the GPU.
KB_INLINE void limitWait(uint polls) {
#if NVIDIA
  if (polls >= 1 << 22) asm volatile("trap;");
#endif
}

// FOR_EACH(x, statements) runs the statements, in no fixed order, on each `value` and its `index`
// in this group's span. OpenCL C 1.2 has no variadic macros, so any comma must be in parentheses.
#if GROUP == 1

#define FOR_EACH(x, statements)                              \
  for (ulong index = BEGIN, end = END; index < end; index++) { \
    T value = x[index];                                      \
    statements                                               \
  }

#else

// What one instruction can load.
#if BYTES == 1
#define LANES 16
#elif BYTES == 2
#define LANES 8
#elif BYTES == 4
#define LANES 4
#else
#define LANES 2
#endif

#if !NVIDIA
// Mesa miscompiles arrays of the struct below, which is what was tuned on NVIDIA. Indexing a vector is
// an extension of Clang, on which drivers are built.
typedef JOIN(T, LANES) Pack, Bits;
#define LANE_OF(pack, lane) pack[lane]
#define unpack(bits) (bits)
#define bitsOf(pack) (pack)
#else
#define LANE_OF(pack, lane) pack.at[lane]
typedef uint4 Bits;

typedef struct {
  T at[LANES];
} Pack;

KB_INLINE Pack unpack(uint4 bits) {
  Pack pack;
  JOIN(vstore, LANES)(JOIN(as_, JOIN(T, LANES))(bits), 0, pack.at);
  return pack;
}

KB_INLINE uint4 bitsOf(Pack pack) { return as_uint4(JOIN(vload, LANES)(0, pack.at)); }
#endif

// A pack that may reach past the end.
KB_INLINE Bits lastPack(global const T* x, uint at, uint length, T padding) {
  Pack pack = unpack((Bits)0);
  UNROLL for (int lane = 0; lane < LANES; lane++) {
    LANE_OF(pack, lane) = at + lane < length ? x[at + lane] : padding;
  }
  return bitsOf(pack);
}

#define PACK_AT(x, index) (*(global Bits*)((x) + (index)))
#define STRIDE (GROUP * LANES)

// It goes from the end, so that a second pass finds the span's start still in the cache.
#define FOR_EACH(x, statements)                                                 \
  {                                                                             \
    ulong head = BEGIN, end = END, begin = min(end, head + UNALIGNED(x + head)); \
    ulong top = end - (end - begin) % (4 * STRIDE);                             \
    for (ulong next = top + ME; next < end + (begin - head); next += GROUP) {   \
      ulong index = next < end ? next : head + (next - end);                    \
      T value = x[index];                                                       \
      statements                                                                \
    }                                                                           \
    for (; top > begin; top -= 4 * STRIDE) {                                    \
      ulong first = top - 4 * STRIDE + ME * LANES;                              \
      Pack packs[4];                                                            \
      UNROLL for (int p = 0; p < 4; p++) packs[p] = unpack(PACK_AT(x, first + p * STRIDE)); \
      UNROLL for (int p = 0; p < 4; p++) {                                      \
        UNROLL for (int lane = 0; lane < LANES; lane++) {                       \
          ulong index = first + p * STRIDE + lane;                              \
          T value = LANE_OF(packs[p], lane);                                          \
          statements                                                            \
        }                                                                       \
      }                                                                         \
    }                                                                           \
  }

#endif
