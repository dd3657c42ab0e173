// One stage of a pass: butterflies of RADIX, after stages whose radices multiply to BEFORE.
// The first stage reads the array and the last writes it.
enum { FIRST = STAGE == 0, LAST = STAGE == STAGES - 1, COUNT = LENGTH / RADIX, TURNS = (COUNT + TEAM - 1) / TEAM };

// Neighbouring items take what is adjacent in the array: the elements of a line, or else lines.
const bool along = (LAST ? OUT_STRIDE : IN_STRIDE) == 1;
const uint id = get_local_id(0);
const uint bundle = along ? id / TEAM : id % BUNDLES, member = along ? id % TEAM : id / BUNDLES;
const ulong line = ((ulong)get_group_id(0) * BUNDLES + bundle) * LANES;
Places places;
locate(&places, line, lines);

#define IS_DUE(j) (line < lines && (COUNT % TEAM == 0 || (j) < COUNT))
// After the first pass, element j + r * COUNT needs a root. Those are slow to read, so w has only
// the ones for every fourth r, and for the three steps from there.
#define READ(v, w, j)                                                                            \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    if (FIRST && DONE > 1 && (r < 4 || r % 4 == 0)) {                                            \
      w[r] = line_root(roots, &places, (r % 4 ? 0 : (j)) + r * COUNT);                           \
    }                                                                                            \
  }                                                                                              \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    uint i = (j) + r * COUNT;                                                                    \
    v[r] = FIRST ? read_element(in, &places, i, sign) : TILE(STAGE - 1, bundle, i);              \
  }
#define WRITE(v, w, j)                                                                           \
  uint k = (j) % BEFORE;                                                                         \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    if (FIRST && DONE > 1) v[r] = times(v[r], r % 4 ? times(w[r - r % 4], w[r % 4]) : w[r]);     \
    if (!FIRST && r > 0) v[r] = times(v[r], root(roots + ROOTS + (r - 1) * BEFORE + k));         \
  }                                                                                              \
  BUTTERFLY(v);                                                                                  \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    uint i = ((j) - k) * RADIX + k + r * BEFORE;                                                 \
    if (LAST) write_element(v[r], out, &places, i, sign, scale);                                 \
    else TILE(STAGE, bundle, i) = v[r];                                                          \
  }

#if LANES > 1
KEEP_LOOP for (uint j = 0; j < COUNT; j++) {
  vec v[RADIX], w[RADIX];
  READ(v, w, j)
  WRITE(v, w, j)
}
#else
// There is one tile, so all of it is in registers before any is overwritten.
vec v[TURNS][RADIX], w[TURNS][RADIX];
UNROLL for (uint turn = 0; turn < TURNS; turn++) {
  if (IS_DUE(member + turn * TEAM)) { READ(v[turn], w[turn], member + turn * TEAM) }
}
// In a first stage this keeps the reads together. NVIDIA's compiler would spread them among the
// products, and wait for memory many times over.
if (FIRST ? DONE > 1 : !LAST) barrier(CLK_LOCAL_MEM_FENCE);
UNROLL for (uint turn = 0; turn < TURNS; turn++) {
  if (IS_DUE(member + turn * TEAM)) { WRITE(v[turn], w[turn], member + turn * TEAM) }
}
// A pass in place must have read its lines before it writes them.
if (!LAST) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

#undef IS_DUE
#undef READ
#undef WRITE
