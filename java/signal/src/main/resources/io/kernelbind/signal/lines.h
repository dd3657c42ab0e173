// Where the lines of a pass lie, in the arrays and in local memory. Pass.java explains the constants.

#define PASS                                                                                  \
  kernel __attribute__((reqd_work_group_size(BUNDLES * TEAM, 1, 1))) void pass(               \
      global const real2* in, global real2* out, global const real2* restrict roots, long lines, \
      real sign, real scale)

#if LANES > 1
// One item has the whole bundle, and its stages go from one tile to the other.
#define TILES local vec tiles[2][LENGTH];
#define TILE(stage, bundle, i) tiles[(stage) & 1][i]
#else
// The padding puts both neighbouring lines and the outputs of neighbouring butterflies in different banks.
#define PITCH ((LENGTH + (LENGTH - 1) / 16) | 1)
#define TILES local vec tile[STAGES > 1 ? BUNDLES * PITCH : 1];
#define TILE(stage, bundle, i) tile[(bundle) * PITCH + (i) + (i) / 16]
#endif

// For each line of a bundle, the index of its first element and of its first roots.
typedef struct {
  ulong in[LANES], out[LANES], fine[LANES], coarse[LANES];
} Places;

INLINE ulong start(ulong line, ulong stride) {
  return line / stride * (stride * LENGTH) + line % stride;
}

// Lanes beyond the last line repeat it.
INLINE void locate(Places* places, ulong first, ulong lines) {
  UNROLL for (int lane = 0; lane < LANES; lane++) {
    ulong line = LANES > 1 ? min(first + lane, lines - 1) : first;
    ulong k = line % OUT_STRIDE / AXIS_STRIDE;
    places->in[lane] = start(line, IN_STRIDE);
    places->out[lane] = start(line, OUT_STRIDE);
    places->fine[lane] = FINE + k % FINE_STEPS;
    places->coarse[lane] = COARSE + k / FINE_STEPS * LENGTH;
  }
}

INLINE bool are_adjacent(const ulong* at, ulong stride) {
  return stride % LANES == 0 || (stride > LANES && at[LANES - 1] - at[0] == LANES - 1);
}

#if LANES == 1
#define gather(p, at, adjacent) (p)[(at)[0]]
#define scatter(v, p, at, adjacent) (p)[(at)[0]] = (v)
#else
INLINE vec gather(global const real2* p, const ulong* at, bool adjacent) {
  if (adjacent) return load_vec(0, (global const real*)(p + at[0]));
#if LANES == 4
  return (vec)(p[at[0]], p[at[1]], p[at[2]], p[at[3]]);
#else
  return (vec)(p[at[0]], p[at[1]], p[at[2]], p[at[3]], p[at[4]], p[at[5]], p[at[6]], p[at[7]]);
#endif
}

INLINE void scatter(vec v, global real2* p, const ulong* at, bool adjacent) {
  if (adjacent) {
    store_vec(v, 0, (global real*)(p + at[0]));
    return;
  }
  p[at[0]] = v.s01, p[at[1]] = v.s23, p[at[2]] = v.s45, p[at[3]] = v.s67;
#if LANES == 8
  p[at[4]] = v.s89, p[at[5]] = v.sab, p[at[6]] = v.scd, p[at[7]] = v.sef;
#endif
}
#endif

INLINE vec root(global const real2* p) {
  real2 w = *p;
  return spread(w.x, w.y);
}

// What the passes before this one require element i of each line to be multiplied by.
INLINE vec line_root(global const real2* roots, const Places* places, uint i) {
  const bool same = AXIS_STRIDE % LANES == 0, adjacent = AXIS_STRIDE == 1 && DONE % LANES == 0;
  global const real2 *fine = roots + i * FINE_STEPS, *coarse = roots + i;
  return refined(same || adjacent ? root(coarse + places->coarse[0]) : gather(coarse, places->coarse, false),
                 same ? root(fine + places->fine[0]) : gather(fine, places->fine, adjacent));
}

INLINE vec read_element(global const real2* in, const Places* places, uint i, real sign) {
  return gather(in + i * (ulong)IN_STRIDE, places->in, are_adjacent(places->in, IN_STRIDE)) * spread(1, sign);
}

INLINE void write_element(vec v, global real2* out, const Places* places, uint i, real sign, real scale) {
  scatter(v * spread(scale, sign * scale), out + i * (ulong)OUT_STRIDE, places->out,
          are_adjacent(places->out, OUT_STRIDE));
}
