package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.KernelCaller;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.telemetry.CallRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** One kernel of a {@link Kernels}. Any number of threads may call it at once. */
public final class Kernel {
  private final Session session;
  private final KernelCaller caller;

  Kernel(Session session, int index) {
    this.session = session;
    this.caller = KernelCaller.untyped(index, session.signatures.get(index), ApiUnwrapper.INSTANCE);
  }

  /** Its name in the source. */
  public String name() {
    return caller.callee.signature().name();
  }

  /** Its parameters, in order. */
  public List<Parameter> parameters() {
    return caller.callee.signature().parameters();
  }

  /** The most items in one of its work-groups, by the driver's word. */
  public long maxWorkGroupSize() {
    return limits().maxWorkGroupSize();
  }

  /** The bytes of local memory that it takes before any {@link Local} argument. */
  public long localMemory() {
    return limits().localMemory();
  }

  /** The three numbers of its {@code reqd_work_group_size}, or none. */
  public List<Long> requiredLocalSize() {
    long[] size = limits().requiredLocal();
    return size[0] == 0 ? List.of() : List.of(size[0], size[1], size[2]);
  }

  /** Whether values of a Java type serve for the parameter at an index. */
  public boolean accepts(int index, Class<?> type) {
    Checks.within(index, 1, parameters().size(), "the kernel's parameters");
    Checks.given(type, "type");
    return KernelCaller.mismatch(parameters().get(index), type, ApiUnwrapper.INSTANCE) == null;
  }

  /**
   * Runs the kernel with arguments of the types that an interface's method would take, each of
   * which may be wrapped in an {@link Arg}. Inside a batch it is only queued.
   */
  public void call(Range range, Object... arguments) {
    Object unused = caller.call(session, encode(range), false, values(arguments), meter -> {});
  }

  /**
   * Starts the kernel in the background. It has taken its Java inputs when this returns; its
   * outputs and host arrays are its own until the future completes. Bad arguments throw at once,
   * and errors of the device fail the future, which cannot be cancelled unless the call is
   * {@linkplain Split split}.
   */
  public CompletableFuture<Void> callAsync(Range range, Object... arguments) {
    @SuppressWarnings("unchecked") // A call with no result completes with null.
    var future =
        (CompletableFuture<Void>)
            caller.call(session, encode(range), true, values(arguments), meter -> {});
    return Objects.requireNonNull(future);
  }

  /**
   * As {@link #call}, and returns that call's record. It has events and device times if the program
   * is {@linkplain Program#profiled profiled}.
   *
   * @throws IllegalStateException inside a batch
   */
  public Profile.Call measure(Range range, Object... arguments) {
    Batches.refuse(name(), "a call cannot be measured");
    var records = new ArrayList<CallRecord>(1);
    Object unused =
        caller.call(
            session, encode(range), false, values(arguments), meter -> records.add(meter.record()));
    return Profile.Call.of(records.get(0));
  }

  private Protocol.Range encode(Range range) {
    session.checkOpen(name());
    return caller.encode(range);
  }

  /** Java passes a lone array of records as the argument list itself. */
  private Object[] values(Object[] arguments) {
    Class<?> component = Checks.given(arguments, "the argument").getClass().getComponentType();
    boolean lone =
        component != null
            && component.isRecord()
            && parameters().size() == 1
            && parameters().get(0).isPointer();
    return lone ? new Object[] {arguments} : arguments;
  }

  private KernelInfo limits() {
    return session.describe(caller.callee.kernel());
  }

  /** Its signature in OpenCL C. */
  @Override
  public String toString() {
    return caller.callee.signature().toString();
  }
}
