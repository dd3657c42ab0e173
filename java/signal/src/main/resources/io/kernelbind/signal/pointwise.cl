// What runs between transforms. Each item writes one of `count` elements.
#define ITEM                        \
  const ulong i = get_global_id(0); \
  if (i >= count) return

INLINE real2 conjugate(real2 a) {
  return (real2)(a.x, -a.y);
}

// Multiplies along an axis by factors, and cuts the axis short or pads it with zeros.
kernel void modulate(long count, global const real2* in, global real2* out, global const real2* factors,
                     long in_length, long out_length, long stride, real in_sign, real out_sign, real scale) {
  ITEM;
  ulong row = i / stride, before = row / out_length, j = row - before * out_length;
  real2 v = 0;
  if (j < in_length) {
    v = times(in[i + before * (in_length - out_length) * stride] * spread(1, in_sign), factors[j]);
  }
  out[i] = v * spread(scale, scale * out_sign);
}

// Turns each spectrum of a batch into that of its correlation with some weights.
kernel void correlate(long count, global real2* spectra, global const real2* weights, long length) {
  ITEM;
  spectra[i] = times(spectra[i], conjugate(weights[i % length]));
}

INLINE real2 root(global const real2* roots, ulong k) {
  return refined(roots[FINE_STEPS + k / FINE_STEPS], roots[k % FINE_STEPS]);
}

// From the transform of 2n real numbers that were taken as n complex ones, to their half spectrum.
kernel void untangle(long count, global const real2* z, global real2* spectrum, global const real2* roots,
                     long n) {
  ITEM;
  ulong row = i / (n + 1), k = i - row * (n + 1);
  z += row * n;
  if (k == 0 || k == n) {
    spectrum[i] = (real2)(k == 0 ? z[0].x + z[0].y : z[0].x - z[0].y, 0);
    return;
  }
  real2 a = z[k] / 2, b = conjugate(z[n - k]) / 2;
  spectrum[i] = a + b + times(quarter(a - b), root(roots, k));
}

// The reverse. The first and last elements of a half spectrum count as real.
kernel void tangle(long count, global const real2* spectrum, global real2* z, global const real2* roots,
                   long n) {
  ITEM;
  ulong row = i / n, k = i - row * n;
  spectrum += row * (n + 1);
  real2 a = spectrum[k] / 2, b = conjugate(spectrum[n - k]) / 2;
  if (k == 0) a.y = b.y = 0;
  z[i] = a + b - times(quarter(a - b), conjugate(root(roots, k)));
}

// Never runs. Calling it has the core check that the two do not overlap.
kernel void real_transform(global const real* x, global real* spectrum) {}

kernel void widen(long count, global const real* x, global real2* z) {
  ITEM;
  z[i] = (real2)(x[i], 0);
}

kernel void narrow(long count, global const real2* z, global real* x) {
  ITEM;
  x[i] = z[i].x;
}

// Keeps the first half of each spectrum of n real numbers, for an odd n.
kernel void halve(long count, global const real2* z, global real2* spectrum, long n) {
  ITEM;
  ulong kept = n / 2 + 1, row = i / kept, k = i - row * kept;
  real2 v = z[row * n + k];
  spectrum[i] = (real2)(v.x, k == 0 ? 0 : v.y);
}

// The reverse.
kernel void complete(long count, global const real2* spectrum, global real2* z, long n) {
  ITEM;
  ulong kept = n / 2 + 1, row = i / n, k = i - row * n;
  real2 v = spectrum[row * kept + (k < kept ? k : n - k)];
  z[i] = (real2)(v.x, k == 0 ? 0 : k < kept ? v.y : -v.y);
}
