// Arithmetic on a vec of complex numbers, whose even elements are the real parts.

// Times -i.
INLINE vec quarter(vec a) {
  vec b;
  b.even = a.odd;
  b.odd = -a.even;
  return b;
}

// The same complex number in each place.
INLINE vec spread(real re, real im) {
  vec b;
  b.even = re;
  b.odd = im;
  return b;
}

INLINE vec real_parts(vec a) {
  a.odd = a.even;
  return a;
}

INLINE vec imaginary_parts(vec a) {
  a.even = a.odd;
  return a;
}

INLINE vec times(vec a, vec b) {
  return a * real_parts(b) - quarter(a) * imaginary_parts(b);
}

// The product of two roots of unity, of which the fine one is given less 1.
INLINE vec refined(vec coarse, vec fine) {
  return coarse + times(coarse, fine);
}
