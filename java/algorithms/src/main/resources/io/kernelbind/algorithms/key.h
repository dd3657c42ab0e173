// Java defines T, the elements' type, BYTES, its size, and FLOATING, if it is float or double.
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
#define SIGN ((U)1 << (8 * sizeof(U) - 1))
#define BITS(x) JOIN(as_, U)(x)
#define FROM_BITS(bits) JOIN(as_, T)(bits)

#if BYTES > 1
// An unsigned number that orders elements as java.util.Arrays does. All NaNs are equal, and last.
static inline U keyOf(T x) {
  U bits = BITS(x);
#if FLOATING
  return (bits & ~SIGN) > INFINITE_BITS ? ~(U)0 : bits ^ ((U)((S)bits >> (8 * BYTES - 1)) | SIGN);
#else
  return bits ^ SIGN;
#endif
}
#endif
