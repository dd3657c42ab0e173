package io.kernelbind;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A built program with its lanes, on the native side. Builds of equal code are shared there. */
final class Executable implements AutoCloseable {
  private final Device device;
  final long key;

  /** For when the heap runs out before anything that would close it has been made. */
  private final Resource resource;

  private Executable(Device device, long key) {
    this.device = device;
    this.key = key;
    this.resource = Resource.open(this, null, 0, unbinding(device, key));
  }

  private static Runnable unbinding(Device device, long key) {
    return () -> Driver.run("dispose", () -> Native.unbind(device.index(), key));
  }

  /**
   * @param timed whether calls get device times
   * @throws BuildException with the driver's log as it stands
   */
  @SuppressWarnings("EnumOrdinal") // The order is shared with the native library.
  static Executable build(Device device, Code code, boolean timed) {
    byte[] options = code.options().getBytes(StandardCharsets.UTF_8);
    int form = code.form().ordinal();
    long[] key = {0};
    try {
      long unused =
          Driver.call(
              "Building a program",
              device,
              () ->
                  key[0] =
                      Native.bind(
                          device.index(), form, code.bytes(), options, code.alignment(), timed));
      return new Executable(device, key[0]);
    } catch (OutOfMemoryError e) {
      Native.unbind(device.index(), key[0]);
      throw e;
    }
  }

  /** In the order of their names, which gives a kernel the same index in every build. */
  List<RawKernel> kernels() {
    var reply = new Reply(Driver.call("Listing kernels", null, () -> Native.kernels(key)));
    return reply.list(
        kernel ->
            new RawKernel(
                reply.text(),
                reply.list(argument -> argument(reply)),
                reply.number(),
                reply.number(),
                reply.triple()));
  }

  private static RawArgument argument(Reply reply) {
    return new RawArgument(
        reply.text(), reply.text(), (int) reply.number(), (int) reply.number(), reply.number());
  }

  /** What the compiler said, or null if this shares an earlier build. */
@Nullable String buildLog() {
  byte[] log = Driver.call("Building a program", null, () -> Native.buildLog(key));
  return log == null ? null : new String(log, StandardCharsets.UTF_8);
}

byte[] binary() {
    return Driver.call("Taking a program's binary", null, () -> Native.binary(key));
  }

  /** Runs one item of a kernel whose only parameter is a buffer of zeros, and returns that. */
  byte[] probe(String kernel, int bytes) {
    byte[] result = new byte[bytes];
    var slots = new Slots();
    var operand = new Operand(Region.of(result), Access.OUT, 0, 1);
    int index = kernels().stream().map(RawKernel::name).toList().indexOf(kernel);
    Command command = Command.launch(new Settings(-1, false), false, key, index, 0, Range.of(1));
    command.add(1).operandArgument(0).add(1).operand(operand, slots.add(operand.region, false), 0);
    long[] unused =
        Driver.call("Asking the compiler about types", device, () -> command.run(slots));
    return result;
  }

  /** Waits for the calls in flight. Any number of threads may close it. */
  @Override
  public void close() {
    resource.dispose();
  }
}
