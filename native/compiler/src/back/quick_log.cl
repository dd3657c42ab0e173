static double NAME(double a) {
  // a = 2^k (1 + f), with 1 + f between the roots of a half and of two.
  ulong bits = as_ulong(a < DBL_MIN ? a * 0x1p54 : a);
  long twos = as_long(bits - as_ulong(M_SQRT1_2)) >> 52;
  double k = (int) twos - (a < DBL_MIN ? 54 : 0), f = as_double(bits - ((ulong) twos << 52)) - 1;
  // ln(1 + f) = 2 atanh(s) = f - s (f - rest), by the series of atanh.
  double s = f / (2 + f), z = s * s, z2 = z * z, z4 = z2 * z2;
  double low = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
  double middle = (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
  double rest = z * ((low + z4 * middle) + (z4 * z4) * (2.0 / 19 + z * (2.0 / 21)));
  double found = k * 0x1.62e42fp-1 + (f - (s * (f - rest) - k * 0x1.df473de6af279p-26));
  return a > 0 && a < INFINITY ? found : a == 0 ? -INFINITY : a < 0 ? NAN : a;
}