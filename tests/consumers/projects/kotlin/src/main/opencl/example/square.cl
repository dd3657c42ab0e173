kernel void square(global const T *in, global T *out) {
  size_t i = get_global_id(0);
  out[i] = in[i] * in[i];
}
