#include "real.h"

kernel void scale(global real *values, real factor) {
  values[get_global_id(0)] *= factor;
}
