package io.kernelbind.tests.random;

import io.kernelbind.KernelbindException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** A kind of random program. Each program follows from its seed, and several share a class. */
abstract class Family {
  static final String CLASS = "generated.Random";
  private static final List<String> DEBUG = List.of("-g", "-g:none", "-g:source,lines");
  static final String FRAME =
      """
      package generated;
      import static io.kernelbind.tests.random.Bits.*;
      import io.kernelbind.*;
      import io.kernelbind.tests.random.*;
      import io.kernelbind.tests.random.Specimens.*;
      import io.kernelbind.tests.random.Specimens.Function;
      import java.util.*;
      import java.util.function.*;
      public final class Random {
      %s
      }
      """;

  private final int programsInClass;
  private final boolean hasBarriers;

  Family(int programsInClass, boolean hasBarriers) {
    this.programsInClass = programsInClass;
    this.hasBarriers = hasBarriers;
  }

  /** The members of the class that holds these programs. */
  abstract String members(List<Long> seeds);

  /** Makes one program's calls. */
  abstract void compare(long seed, Comparison comparison);

  final String source(List<Long> seeds) {
    return FRAME.formatted(members(seeds));
  }

  final Tally run(long first, int count) {
    return run(first, count, UnaryOperator.identity());
  }

  /** The device is given the source as it is after the change. */
  final Tally run(long first, int count, UnaryOperator<String> change) {
    Tally tally = new Tally();
    for (int done = 0; done < count; done += programsInClass) {
      long end = first + Math.min(done + programsInClass, count);
      List<Long> seeds = LongStream.range(first + done, end).boxed().toList();
      runClass(seeds, DEBUG.get(done / programsInClass % DEBUG.size()), change, tally);
    }
    return tally;
  }

  private void runClass(List<Long> seeds, String debug, UnaryOperator<String> change, Tally tally) {
    String source = source(seeds);
    String changed = change.apply(source);
    Compiled compiled = Compiled.of(CLASS, source, debug);
    Compiled forDevice = changed.equals(source) ? compiled : Compiled.of(CLASS, changed, debug);
    Reference reference = new Reference(compiled, CLASS, hasBarriers);
    try (Comparison comparison = new Comparison(reference, forDevice.load(CLASS), tally)) {
      for (long seed : seeds) {
        try {
          compare(seed, comparison);
        } catch (AssertionError | KernelbindException e) {
          tally.differences.add(
              "Seed %d of %s, with %s: %s".formatted(seed, seeds, debug, e.getMessage()));
        }
        tally.programs++;
      }
    }
  }
}
