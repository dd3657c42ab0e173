// Keys gather in a short line for each digit, which is written whole. Written one by one, 256
// streams of them would evict each other from the cache.
#define LINE 16

KERNEL SCATTER {
  MOVE_TO_ROW
  ulong next[256], start = 0;
  uint filled[256];
  T lines[256][LINE];
  WITH_VALUES(V valueLines[256][LINE];)
  for (uint digit = 0; digit < 256; digit++) {
    next[digit] = start + table[AT(digit, PART)];
    start += table[AT(256, digit)];
    filled[digit] = 0;
  }
  for (ulong i = BEGIN, end = END; i < end; i++) {
    T key = keys[i];
    uint digit = DIGIT(key), at = filled[digit];
    lines[digit][at] = key;
    WITH_VALUES(valueLines[digit][at] = values[i];)
    filled[digit] = (at + 1) % LINE;
    if (at == LINE - 1 && next[digit] + LINE <= n) {
      vstore16(vload16(0, lines[digit]), 0, sortedKeys + next[digit]);
      WITH_VALUES(vstore16(vload16(0, valueLines[digit]), 0, sortedValues + next[digit]);)
      next[digit] += LINE;
    }
  }
  for (uint digit = 0; digit < 256; digit++) {
    for (uint i = 0; i < filled[digit] && next[digit] + i < n; i++) {
      sortedKeys[next[digit] + i] = lines[digit][i];
      WITH_VALUES(sortedValues[next[digit] + i] = valueLines[digit][i];)
    }
  }
}
