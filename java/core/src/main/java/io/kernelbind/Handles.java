package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Loan;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import io.kernelbind.internal.memory.ArraySlice;
import java.util.List;

/**
 * OpenCL's own handles, on loan from {@link Device#borrow}. Do not release them, or use them after
 * {@link #close}. Each method throws {@link IllegalStateException} once they are closed.
 */
public final class Handles implements AutoCloseable {
  private final Loan loan;
  private final Resource resource;

  Handles(DeviceContext device, List<ArraySlice<?>> arrays) {
    this.loan = Loan.open(device, arrays);
    this.resource = Resource.open(this, "The Handles of " + device.name(), 0, loan::close);
  }

  /** The {@code cl_platform_id}. */
  public long platform() {
    return open().handles().platform();
  }

  /** The {@code cl_device_id}. */
  public long device() {
    return open().handles().device();
  }

  /** The {@code cl_context}. */
  public long context() {
    return open().handles().context();
  }

  /** An in-order {@code cl_command_queue}, which closing waits for. */
  public long queue() {
    return open().handles().queue();
  }

  /**
   * The {@code cl_mem} that holds a borrowed array or a slice of one. It may be larger than that.
   */
  public long memory(DeviceArray<?> array) {
    return open().memory(Checks.given(array, "the array").slice);
  }

  /** Where such an array starts in its {@link #memory}, in bytes. */
  public long offset(DeviceArray<?> array) {
    return open().offset(Checks.given(array, "the array").slice);
  }

  /**
   * Waits for the queue, and gives the arrays back. Any thread may call it, any number of times.
   *
   * @throws DeviceException if the driver reports that the queue has failed
   */
  @Override
  public void close() {
    resource.dispose();
    loan.throwFailure();
  }

  private Loan open() {
    if (resource.isDisposed()) {
      throw new IllegalStateException("the Handles have been closed");
    }
    return loan;
  }
}
