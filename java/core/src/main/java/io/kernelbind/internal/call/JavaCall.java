package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Dialogue.Entry;
import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Gathering;
import io.kernelbind.internal.translation.Pool;
import io.kernelbind.internal.translation.Variant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call of a kernel in Java: its further arguments, and what remains to be done when it ends.
 */
final class JavaCall {
  /** How many of the guard's numbers describe the launch, and how many it gives for each span. */
  private static final int LAUNCH = 12;

  private static final int SPAN = 5;

  final Variant variant;
  final String where;

  private final Launch launch;
  private final Gathering gathering;
  private final List<Input> inputs;
  private final int declared;
  private int @Nullable [] record;

  /** The memory of each place that has been added. */
  private final Map<Integer, Argument> buffers = new HashMap<>(4);

  JavaCall(Launch launch, Gathering gathering) {
    this.launch = launch;
    this.gathering = gathering;
    this.variant = gathering.variant;
    this.where = launch.callee.where();
    this.inputs = variant.translation.inputs();
    this.declared = launch.argumentCount();
  }

  void complete(JavaCalls.Code code) {
    long[] numbers = numbers();
    long[] verdict = Native.judge(variant.translation.guard(), numbers);
    Entry proven = verdict[0] != 0 ? variant.translation.proven() : null;
    for (long index : (proven != null ? proven : variant.translation.checked()).inputs()) {
      Input input = inputs.get((int) index);
      if (index >= declared) {
        add(
            input,
            input.role() == Role.LOCAL ? highest(verdict, index) : numbers[LAUNCH + (int) index]);
      } else if (input.role() == Role.KIND) {
        launch.set((int) index, new Argument.Scalar(numbers[LAUNCH + (int) index], Integer.BYTES));
      } else if (input.role() == Role.BUFFER) {
        launch.settleAccess((int) index, input.isWritten());
      }
    }
    launch.run(code.executable(), proven != null ? code.proven() : code.checked(), this);
  }

  private long[] numbers() {
    Protocol.Range range = launch.range();
    long[] numbers = new long[LAUNCH + inputs.size()];
    numbers[0] = range.dimensions();
    numbers[1] = range.roundedUp() ? 1 : 0;
    numbers[2] = launch.device.info.maxWorkGroupSize();
    for (int dimension = 0; dimension < 3; dimension++) {
      long local = range.local() == null ? 0 : range.local()[dimension];
      long spare = range.roundedUp() ? Math.max(local, numbers[2]) : 0;
      if (Math.max(range.global()[dimension], local)
          > Integer.MAX_VALUE - spare - range.offset()[dimension]) {
        throw invalid("%s: the range has ids that no int holds; make several calls", where);
      }
      numbers[3 + dimension] = range.global()[dimension];
      numbers[6 + dimension] = local;
      numbers[9 + dimension] = range.offset()[dimension];
    }
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      long number = gathering.number(input);
      if (input.role() == Role.LENGTH && number > Integer.MAX_VALUE) {
        throw new IllegalArgumentException(
            launch.callee.about(
                input.place(), "it has more elements than a Java array can; pass slices of it"));
      }
      numbers[LAUNCH + index] = number;
    }
    return numbers;
  }

  private static long highest(long[] verdict, long input) {
    int at = 1;
    while (verdict[at] != input) {
      at += SPAN;
    }
    return verdict[at + 1];
  }

  private void add(Input input, long number) {
    switch (input.role()) {
      case NUMBER, KIND, IDENTITY, LENGTH -> launch.add(new Argument.Scalar(number, input.bytes()));
      case BUFFER -> buffer(input);
      case SHIFT, EXTENT -> launch.add(window(input));
      case POOL -> addMemory(input, Objects.requireNonNull(gathering.pool).region());
      case LOCAL -> launch.add(new Argument.Local(Math.max(1, number) * input.bytes()));
      case RECORD -> {
        record = launch.batch != null ? null : new int[variant.translation.record()];
        Region region =
            record != null ? Region.of(record) : Objects.requireNonNull(launch.batch).items.region;
        launch.addMemory(region, record != null ? Access.OUT : Access.IN_OUT, Integer.BYTES, false);
      }
      case CALL ->
          launch.add(
              new Argument.Scalar(
                  launch.batch == null ? 1 : launch.batch.items.number(this), Integer.BYTES));
    }
  }

  private void buffer(Input input) {
    if (gathering.at(input) == null) {
      launch.add(new Argument.Null());
      return;
    }
    Region region = gathering.region(input);
    if (region.bytes / input.bytes() > Integer.MAX_VALUE) {
      throw invalid(
          "%s: '%s' has more elements than an int can count; make several calls",
          where, input.name());
    }
    addMemory(input, region);
    buffers.put(input.place(), launch.argument(launch.argumentCount() - 1));
  }

  private void addMemory(Input input, Region region) {
    launch.addMemory(region, input.isWritten() ? Access.IN_OUT : Access.IN, input.bytes(), false);
  }

  private Argument window(Input input) {
    Argument buffer =
        input.place() < declared ? launch.argument(input.place()) : buffers.get(input.place());
    return buffer instanceof Argument.Memory memory
        ? new Argument.Window(memory.operand(), input.role() == Role.SHIFT)
        : new Argument.Scalar(0, Long.BYTES);
  }

  /** Throws what an item has thrown, if one has. A batch sees to that itself. */
  void check() {
    if (record != null && record[0] != 0) {
      variant.rethrow(record, where);
    }
  }

  /** The pool, if the kernel may write it. */
  @Nullable Pool writtenPool() {
    Pool pool = gathering.pool;
    return pool == null || pool.written().isEmpty() ? null : pool;
  }
}
