// A work-group's reduce and scan, for groups of any size and shape:
//
//   T kb_group_reduce_OP_T(T x, local T* scratch)
//   T kb_group_inclusive_scan_OP_T(T x, local T* scratch)
//   T kb_group_exclusive_scan_OP_T(T x, local T* scratch)
//   T kb_group_scan_OP_T(T x, local T* scratch, T* total)   the exclusive scan, and the reduction
//
// OP is add, min or max, and T is int, uint, long, ulong, float or double. Every item of the group
// must make the call. `scratch` has an element for each item, and is free again on return.
// Sums of integers wrap. KB_DEFINE_GROUP(name, T, identity, result) makes the same four for another
// associative operation on a scalar type, where `result` combines an earlier `a` with a later `b`.
#ifndef KERNELBIND_GROUP_H
#define KERNELBIND_GROUP_H

// PoCL shares a kernel's local array among all groups if a static function that takes it is not
// inlined.
#define KB_INLINE static inline __attribute__((always_inline))

KB_INLINE uint kb_group_item(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

KB_INLINE uint kb_group_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// The group is cut into runs. KB_SCAN_RUNS leaves each run's total in scratch[KB_TOTAL_OF(run)],
// and in `within` the reduction of the items before this one in its run.
#ifdef __NV_CL_C_VERSION

#define KB_RUN 32
#define KB_TOTAL_OF(run) (run)

KB_INLINE ulong kb_shuffle_up(ulong x, uint bytes, uint by, uint lanes) {
  uint low = (uint)x, high = (uint)(x >> 32);
  asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, %2;" : "+r"(low) : "r"(by), "r"(lanes));
  if (bytes > 4) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, %2;" : "+r"(high) : "r"(by), "r"(lanes));
  }
  return upsample(high, low);
}

#define KB_SCAN_RUNS(T, op)                                               \
  uint lane = me % 32, width = min(32u, size - (me - lane));              \
  union { T value; ulong bits; } mine = {.bits = 0}, other;               \
  mine.value = x;                                                         \
  _Pragma("unroll") for (uint by = 1; by < 32; by *= 2) {                 \
    other.bits = kb_shuffle_up(mine.bits, sizeof(T), by, ~0u >> (32 - width)); \
    if (lane >= by) mine.value = op(other.value, mine.value);             \
  }                                                                       \
  other.bits = kb_shuffle_up(mine.bits, sizeof(T), 1, ~0u >> (32 - width)); \
  if (lane > 0) within = other.value;                                     \
  if (lane == width - 1) scratch[me / 32] = mine.value;                   \
  barrier(CLK_LOCAL_MEM_FENCE);

#else

// An odd length spreads the runs over the banks of local memory.
#define KB_RUN 17
#define KB_TOTAL_OF(run) (min(((run) + 1) * KB_RUN, size) - 1)

#define KB_SCAN_RUNS(T, op)                                               \
  scratch[me] = x;                                                        \
  barrier(CLK_LOCAL_MEM_FENCE);                                           \
  for (uint i = me * KB_RUN + 1; i < min((me + 1) * KB_RUN, size); i++) { \
    scratch[i] = op(scratch[i - 1], scratch[i]);                          \
  }                                                                       \
  barrier(CLK_LOCAL_MEM_FENCE);                                           \
  if (me % KB_RUN > 0) within = scratch[me - 1];

#endif

// `result` combines an earlier value `a` with a later one `b`.
#define KB_DEFINE_GROUP(name, T, identity, result)                           \
  KB_INLINE T kb_group_op_##name(T a, T b) { return result; }            \
  KB_INLINE T kb_group_scan_##name(T x, local T* scratch, T* total) {    \
    uint me = kb_group_item(), size = kb_group_size();                       \
    T within = identity, before = identity, all = identity;                  \
    KB_SCAN_RUNS(T, kb_group_op_##name)                                      \
    for (uint run = 0; run * KB_RUN < size; run++) {                         \
      if (run == me / KB_RUN) before = all;                                  \
      all = kb_group_op_##name(all, scratch[KB_TOTAL_OF(run)]);              \
    }                                                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                            \
    *total = all;                                                            \
    return kb_group_op_##name(before, within);                               \
  }                                                                          \
  KB_INLINE T kb_group_reduce_##name(T x, local T* scratch) {            \
    T total;                                                                 \
    kb_group_scan_##name(x, scratch, &total);                                \
    return total;                                                            \
  }                                                                          \
  KB_INLINE T kb_group_exclusive_scan_##name(T x, local T* scratch) {    \
    T total;                                                                 \
    return kb_group_scan_##name(x, scratch, &total);                         \
  }                                                                          \
  KB_INLINE T kb_group_inclusive_scan_##name(T x, local T* scratch) {    \
    return kb_group_op_##name(kb_group_exclusive_scan_##name(x, scratch), x); \
  }

// Sums are taken in `Sum`, since C leaves the overflow of a signed type undefined.
#define KB_DEFINE_GROUPS(T, Sum, least, most, lesser, greater)     \
  KB_DEFINE_GROUP(add_##T, T, 0, as_##T(as_##Sum(a) + as_##Sum(b))) \
  KB_DEFINE_GROUP(min_##T, T, most, lesser(a, b))                  \
  KB_DEFINE_GROUP(max_##T, T, least, greater(a, b))

KB_DEFINE_GROUPS(int, uint, INT_MIN, INT_MAX, min, max)
KB_DEFINE_GROUPS(uint, uint, 0, UINT_MAX, min, max)
KB_DEFINE_GROUPS(long, ulong, LONG_MIN, LONG_MAX, min, max)
KB_DEFINE_GROUPS(ulong, ulong, 0, ULONG_MAX, min, max)
KB_DEFINE_GROUPS(float, float, -INFINITY, INFINITY, fmin, fmax)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
KB_DEFINE_GROUPS(double, double, -INFINITY, INFINITY, fmin, fmax)
#endif

#undef KB_DEFINE_GROUPS
#endif
