// The source of guesses.spv. LLVM 19 keeps no pointer's type, so the translator guesses them.
//   clang-19 -c -O2 -target spir64 -emit-llvm -cl-std=CL1.2 -cl-kernel-arg-info \
//       -fno-discard-value-names guesses.cl
//   llvm-spirv-19 --spirv-max-version=1.0 guesses.bc
typedef struct { float x, y; } Point;

kernel void third(global float *x) { x[2] = 1; }

kernel void bits(global int *out, float value) { *out = as_int(value * 2); }

kernel void first(global Point *p) { p->x = 5; }

kernel void wide(global float *x) { *(global float4 *)x = (float4)(1, 2, 3, 4); }

kernel void scratch(volatile local float *room, global float *out) {
  room[2] = 7;
  *out = room[2];
}
