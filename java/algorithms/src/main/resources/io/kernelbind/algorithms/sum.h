// Sums are taken in the type SUM, which is unsigned for integers, so that they may wrap.
#include "common.h"

// Only -0.0 leaves every number as it is.
#define NOTHING ((SUM)(FLOATING ? -0.0f : 0))
KB_DEFINE_GROUP(sum, SUM, NOTHING, a + b)

// Every item gets the sum of its group's span.
KB_INLINE SUM sumOfSpan(global const T* x, ulong n, ulong span, local SUM* scratch) {
  SUM sum = NOTHING;
#if GROUP == 1
  ulong index = BEGIN, end = END;
  // Sums of blocks keep the rounding errors small, and the compiler will not reorder floats.
  for (; index + 1024 <= end; index += 1024) {
    JOIN(SUM, 16) lanes = NOTHING;
    for (int i = 0; i < 64; i++) lanes += JOIN(JOIN(convert_, SUM), 16)(vload16(i, x + index));
    JOIN(SUM, 4) four = (lanes.lo.lo + lanes.lo.hi) + (lanes.hi.lo + lanes.hi.hi);
    sum += (four.x + four.y) + (four.z + four.w);
  }
  for (; index < end; index++) sum += (SUM)x[index];
  return sum;
#else
  FOR_EACH(x, sum += (SUM)value;)
  return kb_group_reduce_sum(sum, scratch);
#endif
}
