// kb_atomic_OP_TYPE(global TYPE* at, TYPE value), and kb_atomic_OP_TYPE_local for local memory.
// OP is add, min or max, and TYPE is float, or double where the device has 64-bit atomics.
// Each returns what was there before. min and max pass over NaN, as fmin and fmax do.
#ifndef KERNELBIND_ATOMIC_H
#define KERNELBIND_ATOMIC_H

// Bits are compared, since NaN equals nothing. The first exchange only reads.
#define KB_DEFINE_ATOMIC(name, space, T, Bits, exchange, result)            \
  static inline __attribute__((always_inline))                              \
  T name(volatile space T* at, T b) {                                       \
    Bits seen = exchange((volatile space Bits*)at, (Bits)0, (Bits)0), old;  \
    do {                                                                    \
      old = seen;                                                           \
      T a = as_##T(old);                                                    \
      Bits next = as_##Bits(result);                                        \
      if (next != old) seen = exchange((volatile space Bits*)at, old, next); \
    } while (seen != old);                                                  \
    return as_##T(old);                                                     \
  }

#define KB_DEFINE_ATOMICS(T, Bits, exchange)                                         \
  KB_DEFINE_ATOMIC(kb_atomic_min_##T, global, T, Bits, exchange, fmin(a, b))         \
  KB_DEFINE_ATOMIC(kb_atomic_max_##T, global, T, Bits, exchange, fmax(a, b))         \
  KB_DEFINE_ATOMIC(kb_atomic_add_##T##_local, local, T, Bits, exchange, a + b)       \
  KB_DEFINE_ATOMIC(kb_atomic_min_##T##_local, local, T, Bits, exchange, fmin(a, b))  \
  KB_DEFINE_ATOMIC(kb_atomic_max_##T##_local, local, T, Bits, exchange, fmax(a, b))

KB_DEFINE_ATOMICS(float, uint, atomic_cmpxchg)

#ifdef __NV_CL_C_VERSION
KB_DEFINE_ATOMIC(kb_atomic_add_tiny, global, float, uint, atomic_cmpxchg, a + b)

// The hardware's own addition takes subnormal numbers for zero. From this size on, none can matter.
static inline float kb_atomic_add_float(volatile global float* at, float b) {
  if (fabs(b) < 0x1p-100f) return kb_atomic_add_tiny(at, b);
  float old;
  asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(at), "f"(b) : "memory");
  return old;
}
#else
KB_DEFINE_ATOMIC(kb_atomic_add_float, global, float, uint, atomic_cmpxchg, a + b)
#endif

#ifdef cl_khr_fp64
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
KB_DEFINE_ATOMICS(double, ulong, atom_cmpxchg)
KB_DEFINE_ATOMIC(kb_atomic_add_double, global, double, ulong, atom_cmpxchg, a + b)
#endif
#endif

#undef KB_DEFINE_ATOMICS
#undef KB_DEFINE_ATOMIC
#endif
