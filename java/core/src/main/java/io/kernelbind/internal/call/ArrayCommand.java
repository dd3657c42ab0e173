package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Rect;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.telemetry.Telemetry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes, reads, fills or copies a device array or an image: at once, or in the thread's batch. */
public final class ArrayCommand {
  private final String where;
  private final Allocation allocation;
  private final @Nullable Batch batch;

  /** {@code where} is what the user called. */
  public ArrayCommand(String where, Allocation allocation) {
    this.where = where;
    this.allocation = allocation;
    this.batch = Batches.current(allocation.device, where);
  }

  /** With no {@code part}, all of {@code onDevice} is written. */
  public void write(Region onDevice, @Nullable Rect part, Region from) {
    from.forEachInnerArray(array -> Ordering.copyNow(array, batch));
    transfer(Step.UPLOAD, from, onDevice, part);
  }

  public void read(Region onDevice, @Nullable Rect part, Region into) {
    if (into.isReadOnly()) {
      throw invalid("%s: the memory is read-only", where);
    }
    transfer(Step.DOWNLOAD, onDevice, into, part);
  }

  public void fill(ArraySlice<?> array, Object value) {
    var all = new Operand(array.region(), Access.OVERWRITE);
    submit(new Action.Fill(array.type.encode(value, inner -> Ordering.copyNow(inner, batch))), all);
  }

  public void copy(Region from, Region to) {
    submit(new Action.Copy(null), new Operand(from, Access.IN), new Operand(to, Access.OVERWRITE));
  }

  private void transfer(Step direction, Region from, Region to, @Nullable Rect part) {
    if (from.overlaps(to)) {
      throw invalid("%s: it is given a view of the same memory; use copyTo between slices", where);
    }
    long start = System.nanoTime();
    var target = new Operand(to, to.bytes > from.bytes ? Access.IN_OUT : Access.OVERWRITE);
    submit(new Action.Copy(part), new Operand(from, Access.IN), target);
    long bytes = Math.min(from.bytes, to.bytes);
    Telemetry.transferred(allocation.device, direction, bytes, start, System.nanoTime());
  }

  private void submit(Action action, Operand... operands) {
    var command = new Command(where, allocation.options, List.of(operands), action);
    if (batch == null) {
      Job.run(allocation.device, command, null);
    } else {
      batch.transfer(command);
    }
  }
}
