// Reduces each stretch of up to `span` elements of each row of n to one value. A team of items, a
// power of two, takes a stretch, and a group has `turns` turns. A is the type of a sum.
#include "common.h"

#define TEAM (GROUP == 1 ? 1 : team)
#define MEMBER (ME & (TEAM - 1))
#define NOTHING ((A)(FLOATING ? -0.0f : 0))

// Gives `stretch`, its `row`, and this member's first `i` and its `end` in that.
#define TAKE_STRETCH                                                                      \
  ulong stretch = (get_group_id(0) * turns + turn) * (GROUP / TEAM) + ME / TEAM, row = stretch; \
  uint i = MEMBER, end = n;                                                               \
  if (n > span) {                                                                         \
    uint parts = (n - 1) / span + 1;                                                      \
    row = stretch / parts;                                                                \
    i += (stretch - row * parts) * span;                                                  \
    end = min(n, i - MEMBER + span);                                                      \
  }                                                                                       \
  end = stretch < stretches ? end : 0;

KERNEL sums(global const T* x, uint n, uint span, ulong stretches, uint team, uint turns,
            global A* results) {
  local A scratch[GROUP];
  for (uint turn = 0; turn < turns; turn++) {
    TAKE_STRETCH
    global const T* own = x + row * n;
    A lanes[8];
    UNROLL for (int j = 0; j < 8; j++) lanes[j] = NOTHING;
    // With a constant step, a GPU needs one address for all the loads.
    for (; GROUP > 1 && team == GROUP && i + 15 * GROUP < end; i += 16 * GROUP) {
      UNROLL for (int j = 0; j < 16; j++) lanes[j % 8] += (A)(own + i)[j * GROUP];
    }
    for (; i + 7 * TEAM < end; i += 8 * TEAM) {
      UNROLL for (int j = 0; j < 8; j++) lanes[j] += (A)own[i + j * TEAM];
    }
    UNROLL for (int j = 0; j < 7; j++) {
      if (i + j * TEAM < end) lanes[j] += (A)own[i + j * TEAM];
    }
    A sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    for (uint step = TEAM / 2; step > 0; step /= 2) {
      scratch[ME] = sum;
      SYNC;
      if (MEMBER < step) sum += scratch[ME + step];
      SYNC;
    }
    if (MEMBER == 0 && end > 0) results[stretch] = sum;
  }
}

// The first least element, or with `flip` all ones the first greatest. With `candidates`, a row is the
// n indices that those give into a row of `length`. Either of the results may be null.
KERNEL extremes(global const T* x, uint n, uint span, ulong stretches, uint team, uint turns,
                ulong flip, uint length, global const uint* candidates, global T* values,
                global uint* indices) {
  local U keys[GROUP];
  local uint places[GROUP];
  for (uint turn = 0; turn < turns; turn++) {
    TAKE_STRETCH
    global const T* own = x + row * length;
    U least = ~(U)0;
    uint place = i >= end ? UINT_MAX : candidates ? candidates[row * n + i] : i;
    _Pragma("unroll 8") for (; i < end; i += TEAM) {
      uint at = candidates ? candidates[row * n + i] : i;
      U key = keyOf(own[at]) ^ (U)flip;
      place = key < least ? at : place;
      least = min(key, least);
    }
    for (uint step = TEAM / 2; step > 0; step /= 2) {
      keys[ME] = least;
      places[ME] = place;
      SYNC;
      if (MEMBER < step) {
        U key = keys[ME + step];
        uint at = places[ME + step];
        place = key < least || (key == least && at < place) ? at : place;
        least = min(key, least);
      }
      SYNC;
    }
    if (MEMBER == 0 && end > 0) {
      if (values) values[stretch] = own[place];
      if (indices) indices[stretch] = place;
    }
  }
}
