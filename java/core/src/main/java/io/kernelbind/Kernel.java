package io.kernelbind;

import java.lang.ref.Reference;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One kernel of a {@link Kernels}. Any number of threads may call it at once. */
public final class Kernel {
  private final Session session;
  private final Entry entry;
  private volatile @Nullable RawKernel limits;

  Kernel(Session session, int index) {
    Signature signature = session.signatures.get(index);
    this.session = session;
    this.entry =
        new Entry(
            signature.name(),
            index,
            signature,
            Collections.<@Nullable Access>nCopies(signature.parameters().size(), null));
  }

  /** Its name in the source. */
  public String name() {
    return entry.signature().name();
  }

  /** Its parameters, in order. */
  public List<Parameter> parameters() {
    return entry.signature().parameters();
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
    List<Long> size = limits().requiredLocal();
    return size.get(0) == 0 ? List.of() : size;
  }

  /** Whether values of a Java type serve for the parameter at an index. */
  public boolean accepts(int index, Class<?> type) {
    Checks.within(index, 1, parameters().size(), "the kernel's parameters");
    return Conformance.fault(parameters().get(index), Checks.given(type, "type"), null, false)
        == null;
  }

  /**
   * Runs the kernel with arguments of the types that an interface's method would take, each of
   * which may be wrapped in an {@link Arg}. Inside a batch it is only queued.
   */
  public void call(Range range, Object... arguments) {
    Call.run(session, entry, range, values(arguments), 0);
  }

  /**
   * Starts the kernel in the background. It has taken its Java inputs when this returns; its
   * outputs and host arrays are its own until the future completes. Bad arguments throw at once,
   * and errors of the device fail the future, which cannot be cancelled.
   */
  public CompletableFuture<Void> callAsync(Range range, Object... arguments) {
    return Call.start(session, entry, range, values(arguments), 0);
  }

  /**
   * As {@link #call}, and returns that call's record. It has events and device times if the program
   * is {@linkplain Program#profiled profiled}.
   *
   * @throws IllegalStateException inside a batch
   */
  public Profile.Call measure(Range range, Object... arguments) {
    Batch.refuse(entry.where(), "a call cannot be measured");
    return Objects.requireNonNull(Call.run(session, entry, range, values(arguments), 0));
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

  private RawKernel limits() {
    RawKernel known = limits;
    if (known == null) {
      try {
        known = session.executable.kernels().get(entry.kernel());
        limits = known;
      } finally {
        Reference.reachabilityFence(session);
      }
    }
    return known;
  }

  /** Its signature in OpenCL C. */
  @Override
  public String toString() {
    return entry.signature().toString();
  }
}
