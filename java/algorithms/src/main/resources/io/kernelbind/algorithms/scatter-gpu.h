// A group sorts one tile at a time in local memory, so that neighbours write neighbouring keys.
// Each warp of 32 items ranks a stretch of the tile, 32 keys at a time. Item d keeps digit d's books.
#define WARPS (GROUP / 32)
#define ITEMS (TILE / GROUP)
#define LANE (ME % 32)
#define WARP (ME / 32)
#define MINE(i) (WARP * 32 * ITEMS + (i) * 32 + LANE)

// Two places share a register, so that more groups fit on a compute unit. These take place i.
#define ADD_TO_PLACE(more) places[i / 2] += (more) << i % 2 * 16
#define PLACE (ushort)(places[i / 2] >> i % 2 * 16)

#if BYTES == 8 || VALUE_BYTES == 8
#define CELL ulong
#else
#define CELL uint
#endif

#if ONE_PASS
#define INDEX uint
#else
#define INDEX ulong
#endif

#if NVIDIA
#define SYNC_WARP asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define EACH_ITEM UNROLL for (int i = 0; i < ITEMS; i++)
#define SOME_ITEMS _Pragma("unroll 8") for (int i = 0; i < ITEMS; i++)
#else
#define SYNC_WARP SYNC
#define EACH_ITEM for (int i = 0; i < ITEMS; i++)
#define SOME_ITEMS EACH_ITEM
#endif

// How many keys with this digit come before this one in its warp's stretch. `masks` is all zeros.
KB_INLINE uint rankOf(uint digit, local uint* counts, local uint* masks) {
#if NVIDIA
  uint peers = ~0u;
  UNROLL for (int bit = 0; bit < 8; bit++) {
    uint alike;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;"
                 " @!p not.b32 %0, %0; }" : "=r"(alike) : "r"(digit & 1 << bit));
    peers &= alike;
  }
#else
  atomic_or(masks + digit, 1u << LANE);
  SYNC_WARP;
  uint peers = masks[digit];
#endif
  uint rank = counts[digit] + popcount(peers & ((1u << LANE) - 1));
  SYNC_WARP;
  if (peers >> LANE == 1) {
    counts[digit] = rank + 1;
    if (!NVIDIA) masks[digit] = 0;
  }
  SYNC_WARP;
  return rank;
}

// Starts to bring a tile into the cache.
KB_INLINE void fetch(global const void* tile, ulong bytes) {
#if NVIDIA
  for (uint at = 128 * ME; at < bytes; at += 128 * GROUP) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"((global const char*)tile + at));
  }
#endif
}

// NVIDIA's compiler ignores a limit on registers if the size of the group is required.
#if NVIDIA
kernel void SCATTER {
#else
KERNEL SCATTER {
#endif
  local CELL tile[TILE];
  local uint counts[WARPS][256];
  local INDEX shifts[256];  // From a digit's place in the tile to its place in the output.
  local ulong scratch[GROUP];
  local uint* masks = (local uint*)tile;
#if ONE_PASS
  uint everywhere = table[shift / 8 * 256 + ME];
  *STATUS(shift / 8 + 1) = 0;
  ulong at = get_group_id(0) * TILE, end = n;
#else
  MOVE_TO_ROW
  ulong next = table[AT(ME, PART)] + kb_group_exclusive_scan_add_ulong(table[AT(256, ME)], scratch);
  for (ulong at = BEGIN, end = END; at < end; at += TILE)
#endif
  {
    uint left = min(end - at, (ulong)TILE);
    uint places[ITEMS / 2] = {0};
    T mine[ITEMS];
    // What pads the last tile is greatest in every digit, and so stays at its end.
    if (left == TILE) {
      EACH_ITEM mine[i] = (keys + at + MINE(0))[i * 32];
    } else {
      EACH_ITEM mine[i] = MINE(i) < left ? keys[at + MINE(i)] : fromKey(ONES);
    }
    WITH_VALUES(fetch(values + at, left * VALUE_BYTES);)
    ulong ahead = min(end, at + TILE);
    if (!ONE_PASS) fetch(keys + ahead, min(end - ahead, (ulong)TILE) * BYTES);
    UNROLL for (int i = 0; i < 256; i += 32) {
      counts[WARP][i + LANE] = 0;
      if (!NVIDIA) masks[WARP * 256 + i + LANE] = 0;
    }
    SYNC_WARP;
    EACH_ITEM ADD_TO_PLACE(rankOf(DIGIT(mine[i]), counts[WARP], masks + WARP * 256));
    SYNC;

    uint total = 0;
    UNROLL for (int warp = 0; warp < WARPS; warp++) total += counts[warp][ME];
#if ONE_PASS
    volatile global uint* published = STATUS(shift / 8);
    *published = total | OWN;
    ulong both = kb_group_exclusive_scan_add_ulong(upsample(everywhere, total), scratch);
    uint start = both, shifted = (both >> 32) - start;
#else
    uint start = kb_group_exclusive_scan_add_uint(total, (local uint*)scratch);
    shifts[ME] = next - start;
    next += total;
#endif
    UNROLL for (int warp = 0; warp < WARPS; warp++) {
      uint count = counts[warp][ME];
      counts[warp][ME] = start;
      start += count;
    }
    SYNC;

    EACH_ITEM {
      ADD_TO_PLACE(counts[WARP][DIGIT(mine[i])]);
      tile[PLACE] = BITS(mine[i]);
    }
#if VALUE_BYTES > 0
    V others[ITEMS];
    if (left == TILE) {
      EACH_ITEM others[i] = (values + at + MINE(0))[i * 32];
    } else {
      EACH_ITEM others[i] = values[at + min(MINE(i), left - 1)];
    }
#endif
#if ONE_PASS
    uint before = countBefore(published);
    *published = (before + total) | ALL;
    shifts[ME] = shifted + before;
#endif
    SYNC;

    // The counts have served, and their room keeps each place's digit for the values.
    local uchar* digits = (local uchar*)counts;
    SOME_ITEMS {
      uint place = i * GROUP + ME;
      T key = FROM_BITS((U)tile[place]);
      INDEX to = shifts[DIGIT(key)] + place;
      if (place < left && to < (INDEX)n) sortedKeys[to] = key;
      WITH_VALUES(digits[place] = DIGIT(key);)
    }
    SYNC;
#if VALUE_BYTES > 0
    EACH_ITEM ((local V*)tile)[PLACE] = others[i];
    SYNC;
    SOME_ITEMS {
      uint place = i * GROUP + ME;
      INDEX to = shifts[digits[place]] + place;
      if (place < left && to < (INDEX)n) sortedValues[to] = ((local V*)tile)[place];
    }
    SYNC;
#endif
  }
}
