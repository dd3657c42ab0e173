// Lets one launch do a whole pass of the sort: a group takes one tile, and learns from the earlier
// tiles where its keys go. It waits for them, as in lookback.h. There are fewer than 2^30 keys.
//
// `status` has two halves, which the passes take in turn, each clearing the other for the next. A half
// has a word for each tile and digit: zero, or the tile's own count, or that of all tiles up to it.
#include "tally.h"

#define WINDOW 4
#define OWN (1u << 30)
#define ALL (1u << 31)
#define STATUS(side) (status + (((side) % 2) * get_num_groups(0) + get_group_id(0)) * 256 + ME)

// Counts the digits of every pass, and clears the first half of `status`.
KERNEL countAll(global const T* keys, ulong n, ulong span, global ulong* board, global ulong* table,
                global uint* status, uint words) {
  local uint counts[PASSES * 256];
  for (uint i = ME; i < PASSES * 256; i += GROUP) counts[i] = 0;
  for (uint i = get_global_id(0); i < words; i += get_global_size(0)) status[i] = 0;
  SYNC;
  FOR_EACH(keys,
    U key = keyOf(value);
    UNROLL for (int pass = 0; pass < PASSES; pass++) COUNT(counts + pass * 256 + (uint)(key >> 8 * pass & 255));)
  SYNC;
  tally(counts, PASSES * 256, n, board, table);
}

// How many keys with this item's digit the earlier tiles have. Several loads are in flight at once.
KB_INLINE uint countBefore(volatile global uint* mine) {
  uint sum = 0, polls = 0;
  for (int left = get_group_id(0); left > 0; polls++) {
    limitWait(polls);
    uint words[WINDOW];
    UNROLL for (int i = 0; i < WINDOW; i++) words[i] = i < left ? mine[-256 * (i + 1)] : ALL;
    bool goesOn = true;
    UNROLL for (int i = 0; i < WINDOW; i++) {
      goesOn = goesOn && left > 0 && words[i] != 0;
      if (goesOn) {
        sum += words[i] % OWN;
        left = words[i] >= ALL ? 0 : left - 1;
        mine -= 256;
      }
    }
  }
  return sum;
}
