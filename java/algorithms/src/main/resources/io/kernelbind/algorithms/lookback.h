// Gives each group the sum of what the groups before it have, within one launch. A group waits for
// earlier ones, so this is only for a device that starts groups in order and lets them all run.
// The includer defines SUM, the type, NOTHING, and kb_group_reduce_sum.
//
// Groups form rows of GROUP. Each publishes its own sum, but the last of a row publishes the sum of
// all up to its end. So one word for each item gives a group all that precedes it. A word holds 32
// bits of a sum and the launch's own mark, and so needs no fence and no clearing.
#define WORDS ((sizeof(SUM) + 3) / 4)

typedef union {
  SUM sum;
  uint halves[2];
} Halves;

KB_INLINE void publish(volatile global ulong* words, uint mark, SUM sum) {
  Halves it = {.halves = {0, 0}};
  it.sum = sum;
  UNROLL for (int i = 0; i < WORDS; i++) words[i] = upsample(mark, it.halves[i]);
}

KB_INLINE SUM awaitSum(volatile global ulong* words, uint mark) {
  Halves it;
  UNROLL for (int i = 0; i < WORDS; i++) {
    ulong word;
    for (uint polls = 0; (word = words[i]) >> 32 != mark; polls++) limitWait(polls);
    it.halves[i] = word;
  }
  return it.sum;
}

// `start` precedes the first group. Every item must make the call.
KB_INLINE SUM lookBack(SUM own, SUM start, volatile global ulong* board, uint mark, local SUM* scratch) {
  uint number = get_group_id(0), column = number % GROUP;
  volatile global ulong* mine = board + number * WORDS;
  if (ME == 0 && column < GROUP - 1) publish(mine, mark, own);
  SYNC;
  SUM part = ME > column ? NOTHING : ME == number ? start : awaitSum(mine - (ME + 1) * WORDS, mark);
  SUM before = kb_group_reduce_sum(part, scratch);
  if (ME == 0 && column == GROUP - 1) publish(mine, mark, before + own);
  return before;
}
