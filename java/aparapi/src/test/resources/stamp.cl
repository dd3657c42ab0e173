__kernel void stamp(__global int *out) { out[get_global_id(0)] = STAMP; }
