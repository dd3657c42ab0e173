// The k greatest elements of each row of n, with ties in order, where k is at most MOST and a quarter
// of n. A group takes `share` rows. Either of the results may be null.
#include "common.h"

#define GREATEST                                                                      \
  greatest(global const T* x, ulong rows, uint n, uint k, uint share, global T* values, \
           global uint* indices)

#define GIVE(rank, place)                                 \
  if (values) values[row * k + rank] = x[row * n + place]; \
  if (indices) indices[row * k + rank] = place;

#if GROUP == 1

KERNEL GREATEST {
  U keys[MOST];
  uint places[MOST];
  for (ulong row = get_group_id(0) * share, end = min(rows, row + share); row < end; row++) {
    U bound = 0;
    for (uint i = 0; i < n; i++) {
      U key = keyOf(x[row * n + i]);
      if (key <= bound && i >= k) continue;
      uint at = min(i, k - 1);
      for (; at > 0 && keys[at - 1] < key; at--) keys[at] = keys[at - 1], places[at] = places[at - 1];
      keys[at] = key, places[at] = i;
      bound = keys[min(i, k - 1)];
    }
    for (uint rank = 0; rank < k; rank++) {
      GIVE(rank, places[rank])
    }
  }
}

#else

#define ROOM 8
#define PRECEDES(key, place, rival, its) ((key) > (rival) || ((key) == (rival) && (place) < (its)))

KB_INLINE uint rankOf(uint entry, uint count, local const U* keys, local const uint* places) {
  uint rank = 0;
  for (uint i = 0; i < count; i++) rank += PRECEDES(keys[i], places[i], keys[entry], places[entry]);
  return rank;
}

// A row has a team of k to n items, and a list with ROOM for each. The k-th of any list bounds the
// answer. The first has each item's greatest, and the next what is within that bound, which is seldom
// much more than k. If it does not fit, the part that does gives a tighter bound.
KERNEL GREATEST {
  local U allKeys[ROOM * GROUP], boundKeys[GROUP];
  local uint allPlaces[ROOM * GROUP], boundPlaces[GROUP], counts[GROUP], overflows;
  uint team = GROUP / share, member = ME % team, ours = ME / team;
  local U* keys = allKeys + ours * team * ROOM;
  local uint* places = allPlaces + ours * team * ROOM;
  ulong row = get_group_id(0) * share + ours;
  uint end = row < rows ? n : 0, count = min(team, end), first = member;
  U best = 0;
  _Pragma("unroll 8") for (uint i = member; i < end; i += team) {
    U key = keyOf(x[row * n + i]);
    first = key > best ? i : first;
    best = max(key, best);
  }
  keys[member] = best, places[member] = first;
  SYNC;
  bool isComplete;
  do {
    for (uint entry = member; entry < count; entry += team) {
      if (rankOf(entry, count, keys, places) == k - 1) {
        boundKeys[ours] = keys[entry], boundPlaces[ours] = places[entry];
      }
    }
    if (member == 0) counts[ours] = 0;
    if (ME == 0) overflows = 0;
    SYNC;
    U bound = end ? boundKeys[ours] : 0;
    uint last = end ? boundPlaces[ours] : 0;
    _Pragma("unroll 8") for (uint i = member; i < end; i += team) {
      U key = keyOf(x[row * n + i]);
      if (PRECEDES(bound, last, key, i)) continue;
      uint at = atomic_inc(counts + ours);
      if (at < team * ROOM) {
        keys[at] = key, places[at] = i;
      } else {
        atomic_or(&overflows, 1);
      }
    }
    SYNC;
    count = min(counts[ours], team * ROOM);
    isComplete = !overflows;
    SYNC;
  } while (!isComplete);
  for (uint entry = member; entry < count; entry += team) {
    uint rank = rankOf(entry, count, keys, places);
    if (rank < k) {
      GIVE(rank, places[entry])
    }
  }
}

#endif
