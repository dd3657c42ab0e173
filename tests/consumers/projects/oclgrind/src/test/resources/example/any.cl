kernel void any_set(global const int *flags, int n, global int *found) {
  for (int i = 0; i <= n; i++) { // One too many, on purpose.
    *found |= flags[i] != 0;
  }
}
