package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Protocol.Memory;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.jni.Protocol.Place;
import io.kernelbind.internal.jni.Task;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.DeviceTask;
import io.kernelbind.internal.lifetime.Resource;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A built program on the native side. Builds of equal code are shared there. */
public final class Executable implements AutoCloseable {
  public final long key;
  private final DeviceContext device;

  /** For when the heap runs out before anything that would close it has been made. */
  private final Resource resource;

  private Executable(DeviceContext device, long key) {
    this.device = device;
    this.key = key;
    Runnable unbind =
        () -> {
          byte[] unused = new Task(device.id).run("dispose", new Call.Unbind(key));
          device.releaseHooks.runIfDue();
        };
    this.resource = Resource.open(this, null, 0, unbind);
    device.releaseHooks.contextMayBeNew();
  }

  /**
   * @param timed whether calls get device times
   * @throws BuildException with the driver's log as it stands
   */
  static Executable build(DeviceContext device, Code code, boolean timed) {
    return device.make(
        "Building a program",
        new Call.Bind(code, timed, device.claimant()),
        key -> new Executable(device, key),
        key -> Native.unbind(device.id, key));
  }

  /** In the order of their names, which gives a kernel the same index in every build. */
  public List<KernelInfo> kernels() {
    return Protocol.ProgramInfo.read(device.ask("Listing kernels", new Call.Kernels(key)))
        .kernels();
  }

  /** What the compiler said, or null if this shares an earlier build. */
  @Nullable String buildLog() {
    byte[] log = new Task(device.id).run("Building a program", new Call.BuildLog(key));
    return log == null ? null : new String(log, UTF_8);
  }

  byte[] binary() {
    return Objects.requireNonNull(
        new Task(device.id).run("Taking a program's binary", new Call.Binary(key)));
  }

  /** Runs one item of a kernel whose only parameter is a buffer of zeros, and returns that. */
  byte[] probe(String kernel, int bytes) {
    int index = kernels().stream().map(KernelInfo::name).toList().indexOf(kernel);
    var one = new Protocol.Range(1, new long[] {1, 1, 1}, null, new long[3], false);
    var array =
        new Memory.Caller(0, new Place.Managed(0, Protocol.Element.BYTE, 0, true, 0, false));
    var launch = new Protocol.Launch(key, index, one, List.of(new Argument.Memory(0)), null, null);
    var command =
        new Protocol.Command(
            Mode.DIRECT,
            new Protocol.Options(null, false, false),
            device.claimant(),
            0,
            new long[0],
            List.of(new Protocol.Operand(array, bytes, Access.OUT, 0, 1, false, null, null)),
            new Action.Run(launch));
    byte[] result = new byte[bytes];
    var task = new DeviceTask(device);
    task.arrays = new Object[] {result};
    byte[] unused = task.run("Asking the compiler about types", new Call.Submit(command));
    return result;
  }

  /** Waits for the calls in flight. Any number of threads may close it. */
  @Override
  public void close() {
    resource.dispose();
  }
}
