// Sums as integers of WORDS words, so that the order of the additions does not matter. Floats are
// scaled for each key by its greatest exponent. That leaves 40 bits above the greatest element, and at
// least 64 below its last, and the sum is rounded once.
#if !FLOATING
#define WORDS 2
#elif BYTES == 4
#define WORDS 4
#define DIGITS 24
#else
#define WORDS 5
#define DIGITS 53
#endif

// A magnitude of 96 bits, which begins at word `at`. Oclgrind cannot run a function that returns one.
typedef struct {
  ulong low;
  uint high, at;
  bool isNegative;
} Term;

// Words lie `step` apart, and most terms touch one or two. A loop that ended with the last carry would
// part the items of a warp.
#define ADD_TERM(words, step, term, fetchAdd)                                            \
  UNROLL for (uint w = 0; w < WORDS; w++) {                                              \
    uint part = term.low;                                                                \
    term.low = upsample(term.high, (uint)(term.low >> 32));                              \
    term.high = 0;                                                                       \
    if (part != 0 && term.at + w < WORDS) {                                              \
      uint old = fetchAdd(words + (term.at + w) * step, term.isNegative ? -part : part); \
      term.low += term.isNegative ? old < part : old + part < part;                      \
    }                                                                                    \
  }

#if !FLOATING

KB_INLINE void toTerm(T x, uint greatest, Term* term) {
  bool isNegative = SIGNED && (long)x < 0;
  *term = (Term){isNegative ? -(ulong)x : (ulong)x, 0, 0, isNegative};
}

KB_INLINE A sumOf(global const uint* words, uint greatest) { return upsample(words[1], words[0]); }

#else

#define NOT_FINITE ((uint)(INFINITE_BITS >> (DIGITS - 1)))
// Where the last digit of the greatest element lies.
#define POINT (32 * WORDS - 40 - DIGITS)

// Subnormal numbers have the scale of the least normal ones.
KB_INLINE uint exponentOf(T x) { return max(1u, (uint)((BITS(x) & ~SIGN) >> (DIGITS - 1))); }

// Where an element is not finite, words 0 and 2 count those that may be positive and negative.
KB_INLINE void toTerm(T x, uint greatest, Term* term) {
  U size = BITS(x) & ~SIGN;
  bool isNegative = BITS(x) >= SIGN;
  uint exponent = exponentOf(x);
  ulong digits = size - ((U)(exponent - 1) << (DIGITS - 1));
  int place = POINT - (int)(greatest - exponent);
  if (greatest == NOT_FINITE) {
    bool isNaN = size > INFINITE_BITS, counts = size >= INFINITE_BITS;
    *term = (Term){counts && (isNaN || !isNegative), counts && (isNaN || isNegative), 0, false};
  } else if (place < 0) {
    *term = (Term){digits >> min(-place, 63), 0, 0, isNegative};
  } else {
    uint high = DIGITS > 32 ? digits >> 32 >> (32 - place % 32) : 0;
    *term = (Term){digits << place % 32, high, place / 32, isNegative};
  }
}

KB_INLINE A sumOf(global const uint* words, uint greatest) {
  if (greatest == NOT_FINITE) {
    bool rises = words[0] | words[1], falls = words[2] | words[3];
    return FROM_BITS(rises && falls ? ~SIGN : falls ? SIGN | INFINITE_BITS : INFINITE_BITS);
  }
  uint negative = (int)words[WORDS - 1] >> 31, carry = negative & 1;
  // The three words from the highest that is not zero, and whether any below them is not.
  uint top = 0, second = 0, third = 0, rest = 0, last = 0, lastButOne = 0, earlier = 0;
  int highest = -1;
  for (int i = 0; i < WORDS; i++) {
    uint word = (words[i] ^ negative) + carry;
    carry &= word == 0;
    if (word != 0) highest = i, top = word, second = last, third = lastButOne, rest = earlier;
    earlier |= lastButOne, lastButOne = last, last = word;
  }
  if (highest < 0) return 0;
  int zeros = clz(top), exponent = (int)greatest + (32 * highest + 31 - zeros) - (POINT + DIGITS - 1);
  ulong leading = upsample(top, second) << zeros | (ulong)third >> (32 - zeros);
  int kept = DIGITS - max(0, 1 - exponent);
  ulong digits = leading >> (64 - kept), dropped = leading << kept | (rest != 0 || third << zeros != 0);
  digits += dropped > 1UL << 63 || (dropped == 1UL << 63 && digits % 2 == 1);
  ulong size = ((ulong)(max(exponent, 1) - 1) << (DIGITS - 1)) + digits;
  return FROM_BITS((U)min(size, (ulong)INFINITE_BITS) | (negative ? SIGN : 0));
}

#endif
