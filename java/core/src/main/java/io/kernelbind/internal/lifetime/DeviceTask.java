package io.kernelbind.internal.lifetime;

import io.kernelbind.internal.jni.Task;
import java.util.function.Consumer;

/** A task that does what Java can about a lack of memory. */
public class DeviceTask extends Task {
  /** Has a thread's open batches let go of what has been disposed of inside them. */
  public static volatile Consumer<Task> settleBatches = waiting -> {};

  public final DeviceContext device;

  public DeviceTask(DeviceContext device) {
    super(device.id);
    this.device = device;
  }

  @Override
  protected final void makeRoom(boolean byCollecting) {
    settleBatches.accept(this);
    if (byCollecting) {
      Resource.collect();
    }
  }

  @Override
  protected final String describeShortage() {
    return (". %s has %s. Data that does not fit can stay in Java arrays, which a call takes in"
            + " pieces if they are marked @Split. Tasks that take their memory in slow steps can"
            + " reserve it with device.scope(bytes)")
        .formatted(device.name(), device.usage());
  }
}
