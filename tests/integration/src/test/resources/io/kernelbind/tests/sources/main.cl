#include "lib/factor.h"

kernel void answer(global int *out) { out[0] = FACTOR * BASE; }
