// Finds in each long row the keys of TARGETS ranks, a byte at a time from the highest, with no wait
// of the host's. With `flip` all ones, the greatest comes first.
#define ROWS
#include "common.h"
#include "tally.h"

// What is known of a row. It starts as zeros.
typedef struct {
  // The bytes of each key so far, and how many keys are less in those.
  ulong prefixes[TARGETS], below[TARGETS];
  // Whether the first prefix is already a bound that picks just the keys up to its rank.
  ulong isSettled;
  // By the next byte, for the first of the targets that have a prefix.
  ulong counts[TARGETS * 256];
} Search;

#define KEY(value) (keyOf(value) ^ (flip & ONES))

KERNEL countDigits(global const T* x, ulong n, ulong span, ulong flips, uint shift,
                   global ulong* searches) {
  local uint ours[TARGETS * 256];
  global Search* search = (global Search*)searches + ROW;
  x += ROW * n;
  U flip = flips, prefixes[TARGETS];
  UNROLL for (int t = 0; t < TARGETS; t++) prefixes[t] = search->prefixes[t];
  for (uint i = ME; i < TARGETS * 256; i += GROUP) ours[i] = 0;
  SYNC;
  if (!search->isSettled) {
    FOR_EACH(x,
      U digits = KEY(value) >> shift;
      int target = -1;
      UNROLL for (int t = TARGETS - 1; t >= 0; t--) target = digits >> 8 == prefixes[t] ? t : target;
      if (target >= 0) COUNT(ours + target * 256 + (uint)(digits & 255));)
  }
  SYNC;
  for (uint i = ME; i < TARGETS * 256; i += GROUP) add(search->counts + i, ours[i], n);
}

// A group for each row adds a byte to its prefixes. After the last, `values` gets the first k of them
// as elements. If it is null, there is one target, and a bound will do.
KERNEL chooseDigits(uint shift, global const ulong* ranks, global ulong* searches, uint k,
                    global T* values) {
  local ulong counts[TARGETS * 256], prefixes[TARGETS];
  global Search* search = (global Search*)searches + get_group_id(0);
  for (uint i = ME; i < TARGETS * 256; i += GROUP) {
    counts[i] = search->counts[i];
    search->counts[i] = 0;
  }
  for (uint t = ME; t < TARGETS; t += GROUP) prefixes[t] = search->prefixes[t];
  SYNC;
  for (uint t = ME; t < k && !search->isSettled; t += GROUP) {
    uint first = 0, digit = 0;
    while (prefixes[first] != prefixes[t]) first++;
    ulong below = search->below[t], rank = ranks[t], sum = below;
    _Pragma("unroll 15") for (uint i = 0; i < 255; i++) {
      sum += counts[first * 256 + i];
      digit += sum <= rank;
      below = sum <= rank ? sum : below;
    }
    ulong prefix = prefixes[t] << 8 | digit;
    if (!values && below + counts[digit] == rank + 1) {
      prefix = ((prefix + 1) << shift) - 1;
      search->isSettled = 1;
    }
    search->prefixes[t] = prefix;
    search->below[t] = below;
    if (values && shift == 0) values[get_group_id(0) * k + t] = fromKey(prefix);
  }
}

// The rest gathers the first k of each row, once the bound is known. A ulong holds two counts: of the
// keys below the bound, and above those of the keys on it.
#define BOUND ((U)((global const Search*)searches)[ROW].prefixes[0])
#define KIND(key) ((key) < bound ? 1UL : (key) == bound ? 1UL << 32 : 0)

KERNEL countFirst(global const T* x, ulong n, ulong span, ulong flips, global const ulong* searches,
                  global ulong* found) {
  local ulong scratch[GROUP];
  x += ROW * n;
  U flip = flips, bound = BOUND;
  uint less = 0, equal = 0;
  FOR_EACH(x, less += KEY(value) < bound; equal += KEY(value) == bound;)
  ulong both = kb_group_reduce_add_ulong(upsample(equal, less), scratch);
  if (ME == 0) found[get_group_id(0)] = both;
}

#define RUN (GROUP == 1 ? 1 : 8)

// The keys below the bound come first, and then the earliest on it. `indices` may be null.
KERNEL gatherFirst(global const T* x, ulong n, ulong span, ulong flips, global const ulong* searches,
                   global const ulong* found, ulong k, global U* keys, global uint* indices) {
  local ulong scratch[GROUP];
  U flip = flips, bound = BOUND;
  ulong row = ROW, less = 0, equal = 0;
  uint part = PART, parts = PARTS;
  x += row * n;
  for (uint i = ME; i < parts; i += GROUP) {
    ulong both = found[row * parts + i];
    less += i < part ? (uint)both : 0;
    equal += (uint)both + (i < part ? both >> 32 : 0);
  }
  less = kb_group_reduce_add_ulong(less, scratch);
  equal = kb_group_reduce_add_ulong(equal, scratch);
  ulong own = found[get_group_id(0)], seen = 0;
  for (ulong at = BEGIN, end = END; at < end; at += RUN * GROUP) {
    if ((uint)seen == (uint)own && (seen == own || equal + (seen >> 32) >= k)) break;
    ulong first = at + ME * RUN, mine = 0, total;
    U run[RUN];
    UNROLL for (int i = 0; i < RUN; i++) {
      run[i] = KEY(x[min(first + i, end - 1)]);
      mine += first + i < end ? KIND(run[i]) : 0;
    }
#if GROUP == 1
    ulong before = seen;
    total = mine;
#else
    ulong before = seen + kb_group_scan_add_ulong(mine, scratch, &total);
#endif
    UNROLL for (int i = 0; i < RUN; i++) {
      ulong to = run[i] < bound ? less + (uint)before : equal + (before >> 32);
      if (first + i < end && run[i] <= bound && to < k) {
        keys[row * k + to] = run[i];
        if (indices) indices[row * k + to] = first + i;
      }
      before += KIND(run[i]);
    }
    seen += total;
  }
}
