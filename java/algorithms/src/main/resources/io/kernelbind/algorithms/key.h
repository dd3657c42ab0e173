// Java defines T, the elements' type, BYTES, its size, SIGNED, and FLOATING, if it is float or double.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#if BYTES == 8
#define U ulong
#define S long
#define INFINITE_BITS 0x7FF0000000000000UL
#else
#define U uint
#define S int
#define INFINITE_BITS 0x7F800000u
#endif

#define JOIN(a, b) JOIN_(a, b)
#define JOIN_(a, b) a##b
// An element's highest bit, and all its bits.
#define SIGN ((U)1 << (8 * BYTES - 1))
#define ONES (SIGN | (SIGN - 1))

#if BYTES < 4
#define BITS(x) ((U)(x) & ONES)
#define FROM_BITS(bits) ((T)(bits))
#else
#define BITS(x) JOIN(as_, U)(x)
#define FROM_BITS(bits) JOIN(as_, T)(bits)
#endif

// An unsigned number that orders elements as java.util.Arrays does. All NaNs are equal, and last.
static inline U keyOf(T x) {
  U bits = BITS(x);
#if FLOATING
  return (bits & ~SIGN) > INFINITE_BITS ? ONES : bits ^ ((U)((S)bits >> (8 * BYTES - 1)) | SIGN);
#else
  return SIGNED ? bits ^ SIGN : bits;
#endif
}

static inline T fromKey(U key) {
  return FROM_BITS(FLOATING && key < SIGN ? ~key : SIGNED ? key ^ SIGN : key);
}
