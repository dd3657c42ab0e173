package io.kernelbind.internal.parallel;

import io.kernelbind.Limits;
import io.kernelbind.internal.call.JavaLaunch;
import io.kernelbind.internal.jni.Protocol;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Where lambdas run. Any number of threads may use it. */
public interface Runner {
  /** Runs one of the kernels of {@link Loops} that need no work-groups, for these sizes. */
  void loop(Object body, int... sizes);

  void run(Protocol.Range range, Runnable body, JavaLaunch.@Nullable Keeper keeper);

  Limits limits(Runnable body);

  /** The sums of the first so many values, of the second, and so on: a long[] or a double[]. */
  Object sums(int count, Object value, boolean isLong);

  /** The same for any way of combining values. The array's elements are of the given type. */
  Object folds(int count, Class<?> type, IntFunction<?> value, BinaryOperator<?> combine);

  /** Throws if it could run no call of the method. */
  default void verify(Method method, Set<Class<?>> exact) {}
}
