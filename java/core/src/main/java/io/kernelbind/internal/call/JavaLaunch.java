package io.kernelbind.internal.call;

import io.kernelbind.DeviceException;
import io.kernelbind.Limits;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Workers;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.JavaKernel;
import io.kernelbind.internal.translation.OwnRange;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Launch} that only a kernel in Java has: the objects that it is given. */
public final class JavaLaunch {
  /** The memory on the device that stands for a Java array, if any does. */
  public Function<Object, @Nullable Region> kept = array -> null;

  /** Is asked for each other array that would travel as one of its own. */
  public @Nullable Keeper keeper;

  /** The inside of the public one. */
  public interface Keeper {
    @Nullable Region copyOf(Object array, String path, boolean isWritten);
  }

  final Launch launch;
  private final JavaCalls calls;
  private final JavaKernel kernel;

  /** By argument, the objects and rows. */
  private final @Nullable Object[] objects;

  JavaLaunch(Launch launch, JavaCalls calls, JavaKernel kernel) {
    this.launch = launch;
    this.calls = calls;
    this.kernel = kernel;
    this.objects = new Object[launch.callee.signature().parameters().size()];
  }

  /** Says what the latest argument stands for, which the kernel takes apart itself. */
  public void declare(Object value) {
    objects[launch.argumentCount() - 1] = value;
  }

  boolean hasOwnRange() {
    return kernel.method.isAnnotationPresent(OwnRange.class);
  }

  /** Reads all that the kernel reaches, as it is now. */
  JavaCall prepare() {
    @Nullable Object[] all = objects.clone();
    for (int index = 0; index < launch.argumentCount(); index++) {
      if (all[index] == null && launch.argument(index) instanceof Argument.Memory) {
        all[index] = launch.region(index);
      } else if (launch.argument(index) instanceof Argument.Scalar scalar) {
        all[index] = scalar.bits();
      }
    }
    var call = new JavaCall(this, kernel.gather(all, false, this::claim));
    return launch.isMarked() && !call.provesMarks()
        ? new JavaCall(this, kernel.gather(all, true, this::claim))
        : call;
  }

  /** Has an object brought up to date by any batch or background call that holds it. */
  private void claim(Object object) {
    if (object.getClass().isArray()) {
      refuseKept(object);
    }
    if (!Footprint.noneExists()) {
      Footprint.conflicts(Region.ofAny(object), true)
          .forEach(use -> use.footprint().owner.handOver(use.whole()));
    }
  }

  void refuseKept(Object array) {
    if (kept.apply(array) != null) {
      throw new IllegalStateException(
          launch.callee.where()
              + ": an array that is kept on the device is reached as a row or through an array of"
              + " objects; capture the array itself, or do not keep it");
    }
  }

  /** Builds the code and runs nothing. The limits hold for each of its versions. */
  public Limits limits() {
    long ended = Turns.ended();
    JavaCall call = calls.complete(this, prepare(), ended);
    try {
      List<KernelInfo> versions = launch.executable.kernels();
      KernelInfo chosen = versions.get(launch.callee.kernel());
      long local = chosen.localMemory();
      for (Argument argument : launch.arguments) {
        local += argument instanceof Argument.Local it ? it.bytes() : 0;
      }
      return new Limits(
          versions.stream().mapToLong(KernelInfo::maxWorkGroupSize).min().orElseThrow(),
          chosen.preferredMultiple(),
          local,
          chosen.privateMemory());
    } finally {
      call.release();
    }
  }

  @Nullable Object submit() {
    long ended = Turns.ended();
    JavaCall call = prepare();
    return Turns.needsWorker() && !call.contended().isEmpty() && !needsItsThread()
        ? Workers.call(() -> submit(calls.complete(this, call, ended)))
        : submit(calls.complete(this, call, ended));
  }

  /** A scope and a batch belong to their thread, and so may memory that only Java can copy. */
  private boolean needsItsThread() {
    return launch.device.claimant().reserve() != 0
        || Batches.isAnyOpen()
        || launch.operands.stream().anyMatch(it -> it.region().path == Region.Path.COPY);
  }

  /** A call that is refused for its size names the access that keeps it from being split. */
  private @Nullable Object submit(JavaCall call) {
    try {
      call.leaveBatch();
      Object result = launch.submit(call);
      call.leaveBatch();
      return result;
    } catch (DeviceException e) {
      String obstacle = e.isOutOfMemory() ? call.obstacle() : "";
      throw obstacle.isEmpty()
          ? e
          : new DeviceException(e.getMessage() + obstacle, e.status(), false, true);
    } catch (IllegalArgumentException e) {
      String obstacle = call.hasThrown() ? "" : call.obstacle();
      throw obstacle.isEmpty()
          ? e
          : new IllegalArgumentException(e.getMessage() + obstacle, e.getCause());
    } finally {
      call.release();
    }
  }
}
