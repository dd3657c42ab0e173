package io.kernelbind.samples.basics;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;

/** Runs an example by its name, for {@code ./dev sample basics NAME}. */
public final class Basics {
  static final List<Class<?>> EXAMPLES =
      List.of(
          Hello.class,
          KeptArrays.class,
          JavaKernels.class,
          Bindings.class,
          Results.class,
          Expressions.class,
          SplitCalls.class,
          Directions.class,
          WorkGroups.class,
          Threads.class,
          DeviceArrays.class,
          HostArrays.class,
          Batches.class,
          BackgroundCalls.class,
          Records.class,
          Images.class,
          RuntimeKernels.class,
          Defines.class,
          Profiling.class,
          SeveralDevices.class,
          CheckedMode.class);

  private Basics() {}

  /** Takes the name of an example and its arguments. With no name, it runs them all. */
  public static void main(String[] args) throws ReflectiveOperationException {
    System.exit(run(args));
  }

  static int run(String... args) throws ReflectiveOperationException {
    List<Class<?>> chosen =
        EXAMPLES.stream()
            .filter(
                example -> args.length == 0 || example.getSimpleName().equalsIgnoreCase(args[0]))
            .toList();
    if (chosen.isEmpty()) {
      System.err.println(
          "basics: name one of "
              + EXAMPLES.stream().map(Class::getSimpleName).collect(joining(", ")));
      return 2;
    }
    Object rest = Arrays.stream(args).skip(1).toArray(String[]::new);
    for (Class<?> example : chosen) {
      if (args.length == 0) {
        System.out.println("--- " + example.getSimpleName());
      }
      try {
        example.getMethod("main", String[].class).invoke(null, rest);
      } catch (InvocationTargetException e) {
        System.err.println("basics: " + e.getCause());
        return 1;
      }
    }
    return 0;
  }
}
