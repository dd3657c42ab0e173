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
#define READ(v, j)                                                                               \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    uint i = (j) + r * COUNT;                                                                    \
    v[r] = FIRST ? read_element(in, roots, &places, i, sign) : TILE(STAGE - 1, bundle, i);       \
  }
#define WRITE(v, j)                                                                              \
  uint k = (j) % BEFORE;                                                                         \
  UNROLL for (uint r = 1; r < RADIX; r++) {                                                      \
    if (!FIRST) v[r] = times(v[r], root(roots + ROOTS + (r - 1) * BEFORE + k));                  \
  }                                                                                              \
  BUTTERFLY(v);                                                                                  \
  UNROLL for (uint r = 0; r < RADIX; r++) {                                                      \
    uint i = ((j) - k) * RADIX + k + r * BEFORE;                                                 \
    if (LAST) write_element(v[r], out, &places, i, sign, scale);                                 \
    else TILE(STAGE, bundle, i) = v[r];                                                          \
  }

#if LANES > 1
KEEP_LOOP for (uint j = 0; j < COUNT; j++) {
  vec v[RADIX];
  READ(v, j)
  WRITE(v, j)
}
#else
// There is one tile, so all of it is in registers before any is overwritten.
vec v[TURNS][RADIX];
UNROLL for (uint turn = 0; turn < TURNS; turn++) {
  if (IS_DUE(member + turn * TEAM)) { READ(v[turn], member + turn * TEAM) }
}
if (!FIRST && !LAST) barrier(CLK_LOCAL_MEM_FENCE);
UNROLL for (uint turn = 0; turn < TURNS; turn++) {
  if (IS_DUE(member + turn * TEAM)) { WRITE(v[turn], member + turn * TEAM) }
}
// A pass in place must have read its lines before it writes them.
if (!LAST) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

#undef IS_DUE
#undef READ
#undef WRITE
