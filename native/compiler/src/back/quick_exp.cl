static double NAME(double a) {
  // e^a = 2^k e^r. The sum leaves k in its low bits, and the first part of ln 2 times k is exact.
  a = a > 710 ? 710 : a < -746 ? -746 : a;
  double sum = a * M_LOG2E + 0x1.8p52, k = sum - 0x1.8p52;
  double r = (a - k * 0x1.62e42fp-1) - k * 0x1.df473de6af279p-26;
  // Taylor's series, in pairs of terms that need not wait for each other.
  double r2 = r * r, r4 = r2 * r2;
  double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  double high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
  double power = 1 + (r + r2 * ((low + r4 * middle) + (r4 * r4) * high));
  // In two steps, since 2^k itself may be out of range.
  ulong twos = as_ulong(sum) - as_ulong(0x1.8p52) + 2 * 1023, some = twos / 2;
  return power * as_double(some << 52) * as_double((twos - some) << 52);
}