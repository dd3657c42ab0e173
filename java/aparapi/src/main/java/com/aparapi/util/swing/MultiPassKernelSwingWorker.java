package com.aparapi.util.swing;

import com.aparapi.Kernel;
import com.aparapi.internal.kernel.KernelRunner;
import javax.swing.SwingUtilities;
import javax.swing.SwingWorker;
import javax.swing.Timer;
import org.jspecify.annotations.Nullable;

/** Executes a kernel in the background, and tells the event thread which pass it has reached. */
public abstract class MultiPassKernelSwingWorker extends SwingWorker<@Nullable Void, Void> {
  /** In milliseconds. */
  public static final int DEFAULT_POLL_INTERVAL = 50;

  private final Kernel kernel;

  protected MultiPassKernelSwingWorker(Kernel kernel) {
    this.kernel = kernel;
  }

  /** Has the kernel begin no further pass. */
  public void cancelExecution() {
    kernel.cancelMultiPass();
  }

  /** Calls one of the kernel's {@code execute} methods. */
  protected abstract void executeKernel(Kernel kernel);

  /** Is given {@link Kernel#getCurrentPass} on the event thread, and -1 at the end. */
  protected abstract void updatePassId(int passId);

  /** Returns the milliseconds between two looks at the pass. */
  protected int getPollIntervalMillis() {
    return DEFAULT_POLL_INTERVAL;
  }

  @Override
  protected final @Nullable Void doInBackground() throws Exception {
    var timer = new Timer(getPollIntervalMillis(), event -> updatePassId(kernel.getCurrentPass()));
    timer.start();
    try {
      executeKernel(kernel);
      return null;
    } finally {
      timer.stop();
      SwingUtilities.invokeLater(() -> updatePassId(KernelRunner.PASS_ID_COMPLETED_EXECUTION));
    }
  }
}
