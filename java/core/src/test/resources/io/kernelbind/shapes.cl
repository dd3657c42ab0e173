// The source of shapes.spv and version1.kbm. The module must never be written again.
//   clang -c -O1 -target spir64 -emit-llvm -cl-std=CL1.2 -cl-kernel-arg-info \
//       -fno-discard-value-names -Xclang -no-opaque-pointers shapes.cl
//   llvm-spirv --spirv-max-version=1.0 shapes.bc
typedef struct { char tag; float3 at; int counts[2]; } Body;
typedef struct { float x, y; } Point;

kernel void scale(global const float *in, global float *out, float factor) {
  out[get_global_id(0)] = in[get_global_id(0)] * factor;
}

kernel void move(global Body *bodies, Point by, constant int *extra, local int *scratch) {
  global Body *body = bodies + get_global_id(0);
  body->at.x += by.x;
  body->at.y += by.y;
  body->counts[1] += extra[0];
}
