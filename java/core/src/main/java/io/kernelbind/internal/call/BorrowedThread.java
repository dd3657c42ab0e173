package io.kernelbind.internal.call;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionHandler;

/**
 * Tells when the JDK has borrowed a thread to run another task. It does that while the thread waits
 * for a future or a fork-join task, completes a future, or submits to a full executor. Such a task
 * knows nothing of the thread's batch, and only the stack shows it.
 */
final class BorrowedThread {
  private static final StackWalker STACK = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

  private BorrowedThread() {}

  /** Whether a task has been started on this thread since it last entered the class. */
  static boolean isInsideTaskSince(Class<?> marker) {
    return STACK.walk(
        frames ->
            frames
                    .map(StackFrame::getDeclaringClass)
                    .filter(type -> type == marker || runsTasks(type))
                    .findFirst()
                    .orElse(marker)
                != marker);
  }

  /** A future's callbacks are fork-join tasks too. A user's own subclass is only a task's body. */
  private static boolean runsTasks(Class<?> type) {
    return type.getClassLoader() == null
        && (ForkJoinTask.class.isAssignableFrom(type)
            || type == FutureTask.class
            || RejectedExecutionHandler.class.isAssignableFrom(type)
            || type.getName().equals("java.awt.EventQueue"));
  }
}
