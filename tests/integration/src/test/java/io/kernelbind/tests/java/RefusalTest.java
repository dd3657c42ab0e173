package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Program;
import io.kernelbind.testing.Witnessed;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What does not translate is refused at its line, with a remedy. */
@Witnessed
class RefusalTest {
  private static final StringBuilder LOG = new StringBuilder();
  private static int shared;

  private final Both both = new Both();

  record Link(int value, Link next) {}

  static final class Box {
    int value;
    Box next;
  }

  static final class Recursive {
    @KernelMethod
    static void run(int[] x) {
      x[0] = factorial(x[0]);
    }

    static int factorial(int n) {
      return n < 2 ? 1 : n * factorial(n - 1);
    }
  }

  static final class NotStatic {
    @KernelMethod
    void run() {}
  }

  @AfterEach
  void close() {
    both.close();
  }

  private void refuses(IntToLongFunction function, String... words) {
    assertThatThrownBy(() -> both.onDevice(function))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("io/kernelbind/tests/java/RefusalTest.java:")
        .hasMessageContainingAll(words);
  }

  @Test
  void aRefusalNamesTheLineTheCallsAndTheRemedy() {
    var refusal =
        catchThrowableOfType(
            BuildException.class, () -> Device.best().load(Program.java(Recursive.class)));
    int line = refusal.diagnostics().get(0).line();
    assertThat(refusal)
        .hasMessageContainingAll(
            "RefusalTest.Recursive.factorial calls itself",
            "Write a loop",
            "Recursive.factorial(RefusalTest.java:" + line + ")",
            "Recursive.run(RefusalTest.java:" + (line - 4) + ")");
  }

  @Test
  void whatReachesOutsideTheItemIsRefused() {
    Box box = new Box();
    refuses(i -> System.nanoTime(), "System.nanoTime is a native method");
    refuses(i -> (long) (6 * Math.random()), "SplittableRandom");
    refuses(i -> shared = i, "writes the field RefusalTest.shared", "Atomics");
    refuses(i -> box.value++, "writes the field RefusalTest.Box.value");
    refuses(
        i -> {
          System.out.println(i);
          return 0;
        },
        "I/O");
    refuses(
        i -> {
          synchronized (box) {
            return 0;
          }
        },
        "lock");
  }

  @Test
  @SuppressWarnings({"JdkObsolete", "UnnecessaryStringBuilder"}) // They are the subject.
  void aBuilderThatOutlivesTheItemIsRefused() {
    var captured = new StringBuilder();
    StringBuffer[] each = {new StringBuffer(), new StringBuffer()};
    List<Object> listed = List.of(1, new StringBuilder());
    refuses(i -> captured.append(i) == null ? 1 : 0, "StringBuilder that it has not made");
    refuses(i -> LOG.append(i) == null ? 1 : 0, "StringBuilder that it has not made");
    refuses(i -> each[i & 1].append(i) == null ? 1 : 0, "StringBuffer that it has not made");
    refuses(
        i -> listed.get(i & 1) instanceof StringBuilder it && it.append(i) == null ? 1 : 0,
        "that it has not made");
    both.agree(i -> listed.get(i & 1) instanceof String ? 1 : 0);
  }

  @Test
  void stringsCatchAndTheIdentityOfBoxesAreRefused() {
    refuses(i -> ("item " + i).length(), "only as an exception's message");
    refuses(i -> same(i, i + 1) ? 1 : 0, "compares two Integer objects");
    refuses(
        i -> {
          try {
            return 7 / i;
          } catch (ArithmeticException e) {
            return 0;
          }
        },
        "cannot catch");
  }

  private static boolean same(Object a, Object b) {
    return a == b;
  }

  @Test
  void allocationWithNoBoundIsRefused() {
    refuses(i -> (new int[i + 1])[i], "no bound", "Math.min");
    refuses(
        i -> (i % 2 == 0 ? Item.local(int[].class, 4) : Item.local(int[].class, 8))[0],
        "others make another");
    refuses(i -> (new double[4096])[i] > 0 ? 1 : 0, "32768 bytes", "limit");
    refuses(
        i -> {
          Link list = null;
          for (int k = 0; k < i; k++) {
            list = new Link(k, list);
          }
          return list == null ? 0 : list.value();
        },
        "no bound");
    refuses(
        i -> {
          Box list = new Box();
          for (int k = 0; k < i; k++) {
            Box head = new Box();
            head.next = list;
            list = head;
          }
          return list.next == null ? 0 : list.next.value;
        },
        "no bound");
  }

  @Test
  void whatFailsDeepInALibraryIsRefusedAsTheCallThatWasWritten() {
    LongAdder adder = new LongAdder();
    int[] x = {1, 2};
    refuses(
        i -> {
          adder.add(i);
          return 0;
        },
        "LongAdder.add does not translate",
        "AtomicLong");
    refuses(i -> new ArrayList<Integer>().add(i) ? 1 : 0, "ArrayList.add does not", "an array");
    refuses(i -> new HashSet<Integer>().add(i) ? 1 : 0, "HashSet.add does not", "an array");
    refuses(
        i -> new EnumMap<>(DayOfWeek.class).size(), "new EnumMap does not", "before the kernel");
    refuses(i -> Arrays.stream(x).sum(), "cannot use a stream", "Write a loop");
    refuses(i -> BigInteger.valueOf(i).pow(3).longValue(), "BigInteger.pow does not", "long");
    refuses(i -> x.clone()[i & 1], "no bound", "Arrays.copyOf");
  }

  @Test
  void aClassWithoutFitKernelsIsRefused() {
    assertThatThrownBy(() -> Device.best().load(Program.java(Box.class)))
        .hasMessageContaining("has no @KernelMethod");
    assertThatThrownBy(() -> Device.best().load(Program.java(NotStatic.class)))
        .hasMessageContaining("must be static");
    assertThatThrownBy(() -> Program.java(Both.class).define("N", 1))
        .hasMessageContaining("no macros");
  }
}
