package io.kernelbind.signal;

import io.kernelbind.Program;

/** Writes the kernel of a pass, and lays out the table of roots that it reads. */
final class PassSource {
  private PassSource() {}

  /** Gives the program, and adds its roots to an empty table. */
  static Program write(Pass pass, Roots roots) {
    Precision precision = pass.axis().precision();
    var text = new StringBuilder(Sources.text("complex.h") + Sources.text("lines.h"));
    pass.radices().stream()
        .distinct()
        .forEach(radix -> text.append(Butterfly.function(radix, precision)));
    text.append("PASS {\n  TILES\n");
    int before = 1;
    for (int stage = 0; stage < pass.radices().size(); stage++) {
      int radix = pass.radices().get(stage);
      text.append(
          "{\nenum { STAGE = %s, RADIX = %s, BEFORE = %s, ROOTS = %s };\n%s}\n"
              .formatted(
                  stage,
                  radix,
                  before,
                  roots.count(),
                  Sources.text("stage.h").replace("BUTTERFLY", "butterfly" + radix)));
      for (int r = 1; r < radix && before > 1; r++) {
        for (int k = 0; k < before; k++) {
          roots.add((long) r * k, (long) radix * before);
        }
      }
      before *= radix;
    }
    text.append("}\n");
    int fineSteps =
        (int) Math.max(16, Long.highestOneBit((long) Math.sqrt((double) pass.done()) / 4));
    int fine = roots.count();
    int coarse = fine + pass.length() * fineSteps;
    if (pass.done() > 1) {
      addRootsOfLines(pass, fineSteps, roots);
    }
    return Sources.program(precision, 2 * pass.lanes(), text.toString())
        .define("LENGTH", pass.length())
        .define("STAGES", pass.radices().size())
        .define("DONE", pass.done())
        .define("AXIS_STRIDE", pass.axis().stride())
        .define("IN_STRIDE", pass.inStride())
        .define("OUT_STRIDE", pass.outStride())
        .define("LANES", pass.lanes())
        .define("BUNDLES", pass.bundles())
        .define("TEAM", pass.team())
        .define("FINE_STEPS", fineSteps)
        .define("FINE", fine)
        .define("COARSE", coarse);
  }

  /**
   * Element i of a line at place k needs the root of i * k. A full table would be as long as the
   * axis, so k is cut into a fine and a coarse part. Neighbouring lines read neighbouring fine
   * roots, and the same coarse one.
   */
  private static void addRootsOfLines(Pass pass, int fineSteps, Roots roots) {
    long turn = pass.done() * pass.length();
    for (long i = 0; i < pass.length(); i++) {
      for (int k = 0; k < fineSteps; k++) {
        roots.addLessOne(i * k, turn);
      }
    }
    for (long k = 0; k < pass.done(); k += fineSteps) {
      for (int i = 0; i < pass.length(); i++) {
        roots.add(i * k, turn);
      }
    }
  }
}
