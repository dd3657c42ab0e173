// Counts that all groups add up on a board of zeros, which the last group leaves as it found it.
// Only atomics touch the board, and no group waits for another.

#if NVIDIA
#define FENCE asm volatile("membar.gl;" ::: "memory")
#else
#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// A 64-bit addition out of 32-bit atomics, which every device has. Waiting to see a carry is slow.
KB_INLINE void add(global ulong* count, uint more, ulong n) {
  volatile global uint* halves = (volatile global uint*)count;
  if (more == 0) return;
  if (n <= UINT_MAX) {
    atomic_add(halves, more);
  } else if (atomic_add(halves, more) > UINT_MAX - more) {
    atomic_inc(halves + 1);
  }
}

// Adds the group's own counts. The word after the bins counts the groups that have done so, and the
// last of them moves the totals to `counts`.
KB_INLINE void tally(local uint* ours, uint bins, ulong n, global ulong* board, global ulong* counts) {
  for (uint i = ME; i < bins; i += GROUP) add(board + i, ours[i], n);
  FENCE;
#if GROUP > 1 // PoCL 7 miscompiles it as a kernel's only barrier, and one item needs none.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
  if (ME == 0) ours[0] = atomic_inc((volatile global uint*)(board + bins));
  SYNC;
  if (ours[0] == get_num_groups(0) - 1) {
    FENCE;
    for (uint i = ME; i < bins; i += GROUP) {
      volatile global uint* halves = (volatile global uint*)(board + i);
      counts[i] = upsample(n <= UINT_MAX ? 0 : atomic_xchg(halves + 1, 0), atomic_xchg(halves, 0));
    }
    if (ME == 0) atomic_xchg((volatile global uint*)(board + bins), 0);
  }
}
