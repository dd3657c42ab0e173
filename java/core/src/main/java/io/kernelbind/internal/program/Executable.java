package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Protocol.MemoryRef;
import io.kernelbind.internal.jni.Protocol.OperandRef;
import io.kernelbind.internal.jni.Protocol.Place;
import io.kernelbind.internal.jni.Protocol.RegionRef;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import java.util.Arrays;
import java.util.List;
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
          Bridge.run("dispose", key, () -> Native.unbind(device.id, key));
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
    // Set inside the call, so that it is known even if the heap runs out on the way back.
    long[] key = {0};
    try {
      device.call(
          "Building a program",
          Arrays.hashCode(code.bytes()),
          0,
          () -> key[0] = Native.bind(device.id, code.encode(), timed));
      return new Executable(device, key[0]);
    } catch (OutOfMemoryError e) {
      Native.unbind(device.id, key[0]);
      throw e;
    }
  }

  /** In the order of their names, which gives a kernel the same index in every build. */
  public List<KernelInfo> kernels() {
    byte[] kernels = Bridge.call("Listing kernels", () -> Native.kernels(device.id, key));
    return Protocol.ProgramInfo.read(new Decoder(kernels)).kernels();
  }

  /** What the compiler said, or null if this shares an earlier build. */
  @Nullable String buildLog() {
    byte[] log = Bridge.call("Building a program", () -> Native.buildLog(device.id, key));
    return log == null ? null : new String(log, UTF_8);
  }

  byte[] binary() {
    return Bridge.call("Taking a program's binary", () -> Native.binary(device.id, key));
  }

  /** Runs one item of a kernel whose only parameter is a buffer of zeros, and returns that. */
  byte[] probe(String kernel, int bytes) {
    int index = kernels().stream().map(KernelInfo::name).toList().indexOf(kernel);
    var one = new Protocol.Range(1, new long[] {1, 1, 1}, null, new long[3], false);
    var array = new Place.Managed(0, Protocol.Element.BYTE, 0, true, 0, false);
    var out =
        new OperandRef(new MemoryRef.Host(0, new RegionRef(array, bytes)), Access.OUT, 0, 1, false);
    var launch =
        new Action.Launch(
            key, index, 0, one, List.of(new Argument.Memory(0)), List.of(out), null, null);
    byte[] command = CommandOptions.PLAIN.encode(launch, false);
    byte[] result = new byte[bytes];
    device.call(
        "Asking the compiler about types",
        key,
        bytes,
        () -> Native.run(device.id, command, new Object[] {result}));
    return result;
  }

  /** Waits for the calls in flight. Any number of threads may close it. */
  @Override
  public void close() {
    resource.dispose();
  }
}
