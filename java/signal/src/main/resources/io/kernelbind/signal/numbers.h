// The types of every program here. It is given REAL, DOUBLE and VECTOR.
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Conditions on a plan's constants are meant, and some drivers print their warnings.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#define PASTED(a, b) a##b
#define JOIN(a, b) PASTED(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KEEP_LOOP _Pragma("nounroll")

#define real REAL
#define real2 JOIN(REAL, 2)
#define vec JOIN(REAL, VECTOR)
#define load_vec JOIN(vload, VECTOR)
#define store_vec JOIN(vstore, VECTOR)
