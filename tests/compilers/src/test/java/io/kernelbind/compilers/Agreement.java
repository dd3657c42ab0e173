package io.kernelbind.compilers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Await;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs a class's kernel on the device and on the JVM, and compares the results and the exceptions.
 *
 * <p>The kernel is {@code run(int which, int x, long[] out)}. Each {@code which} from 0 is a case,
 * up to the first that gives {@code Long.MIN_VALUE}.
 */
public final class Agreement {
  private static final int[] INPUTS = {
    0,
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    13,
    42,
    99,
    100,
    255,
    1000,
    -1,
    -2,
    -7,
    -129,
    65_537,
    0x7fffffff,
    1 << 31
  };

  private interface Call {
    void run(long[] out) throws Throwable;
  }

  private Agreement() {}

  /** Takes a folder and the names of classes in it, which get a loader that must not be held. */
  public static void main(String[] arguments) throws Exception {
    WeakReference<ClassLoader> loader =
        checkInALoader(Path.of(arguments[0]), List.of(arguments).subList(1, arguments.length));
    Await.collectingUntil("the loader is collected", () -> loader.refersTo(null));
  }

  private static WeakReference<ClassLoader> checkInALoader(Path folder, List<String> names)
      throws Exception {
    try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      loader.setPackageAssertionStatus("example", true);
      for (String name : names) {
        check(loader.loadClass(name));
      }
      return new WeakReference<>(loader);
    }
  }

  public static void check(Class<?> type) throws ReflectiveOperationException {
    Method method = type.getMethod("run", int.class, int.class, long[].class);
    List<String> differences = new ArrayList<>();
    int cases = 0;
    try (Kernels kernels = Device.best().load(Program.java(type))) {
      for (; !outcome(onJvm(method, cases, 0)).equals("" + Long.MIN_VALUE); cases++) {
        int which = cases;
        for (int x : INPUTS) {
          String actual = outcome(out -> kernels.kernel("run").call(Range.of(1), which, x, out));
          String expected = outcome(onJvm(method, which, x));
          if (!actual.equals(expected)) {
            differences.add("case %d of %d: %s, not %s%n".formatted(which, x, actual, expected));
            break;
          }
        }
      }
    }
    assertThat(cases).isPositive();
    assertThat(differences).as(type.getName()).isEmpty();
  }

  private static Call onJvm(Method method, int which, int x) {
    return out -> {
      try {
        method.invoke(null, which, x, out);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    };
  }

  /** The result, or else the exception's class and those of its frames that are the kernel's. */
  private static String outcome(Call call) {
    long[] out = new long[1];
    try {
      call.run(out);
      return String.valueOf(out[0]);
    } catch (Throwable e) {
      // A compiler may give the handler that wraps it any line.
      Throwable first = e.getClass().getSimpleName().equals("MatchException") ? e.getCause() : null;
      Object[] frames =
          Stream.of((first != null ? first : e).getStackTrace())
              .filter(frame -> frame.getClassName().startsWith("example."))
              .map(
                  frame ->
                      "%s.%s(%s:%d)"
                          .formatted(
                              frame.getClassName(),
                              frame.getMethodName(),
                              frame.getFileName(),
                              frame.getLineNumber()))
              .toArray();
      return (frames.length > 0 ? e.getClass().getName() : e) + Arrays.toString(frames);
    }
  }
}
