package io.kernelbind.samples.benchmarks;

/** A source in the manner of a BLAS library: its types are typedefs that macros choose. */
final class LargeSource {
  private LargeSource() {}

  /** It has about 700 bytes for each helper function. */
  static String text(int helpers) {
    var text =
        new StringBuilder(
            """
            #ifndef PRECISION
            #define PRECISION 32
            #endif
            #if PRECISION == 64
            typedef double real;
            typedef double4 realV;
            #else
            typedef float real;
            typedef float4 realV;
            #endif
            typedef real real_arg;
            """);
    for (int index = 0; index < helpers; index++) {
      text.append(
          """
          // Step %1$d multiplies a tile by a factor and adds it to the sum. How far its loop is
          // unrolled, and whether it uses the fused instruction, can be set for each device.
          #ifndef UNROLL_%1$d
          #define UNROLL_%1$d 2
          #endif
          #if defined(FUSED) && FUSED == 1
          #define MULTIPLY_ADD_%1$d(sum, a, b) sum = mad(a, b, sum)
          #else
          #define MULTIPLY_ADD_%1$d(sum, a, b) sum += (a) * (b)
          #endif
          static inline realV step_%1$d(realV sum, global const realV *tile, const real factor) {
            for (int i = 0; i < UNROLL_%1$d; i++) {
              MULTIPLY_ADD_%1$d(sum, tile[get_global_id(0) + i], factor);
            }
            return sum;
          }
          """
              .formatted(index));
    }
    return text
        + """
        kernel void scale(global const realV *x, global real *y, real_arg factor) {
          y[get_global_id(0)] = step_0(0, x, factor).x;
        }
        """;
  }
}
