package io.kernelbind;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.List;

/** A program that is open on one device: what stands behind an interface or a {@link Kernels}. */
final class Session {
  /** What its queues and kernels cost a driver, roughly. */
  private static final long WEIGHT = 256 << 10;

  final Device device;
  final Executable executable;
  final List<Signature> signatures;
  final Settings settings;
  final Recorder recorder;
  final boolean timed;
  private final Resource resource;

  private Session(
      Device device, Compiler.Compiled compiled, Settings settings, boolean timed, String owner) {
    this.device = device;
    this.executable = compiled.executable();
    this.signatures = compiled.signatures();
    this.settings = settings;
    this.timed = timed;
    this.resource = Resource.open(this, "The binding of " + owner, WEIGHT, executable::close);
    this.recorder = new Recorder(device, owner);
  }

  static Session open(Device device, Program program, String owner) {
    Settings settings = Settings.current();
    Resource.makeRoom(device);
    boolean timed = program.isProfiled() || Telemetry.wantsDeviceTimes();
    return new Session(device, Compiler.compile(device, program, timed), settings, timed, owner);
  }

  void checkOpen(String where) {
    if (resource.isDisposed()) {
      throw new IllegalStateException(where + ": the binding has been disposed");
    }
  }

  static List<String> names(List<Signature> signatures) {
    return signatures.stream().map(Signature::name).toList();
  }

  void release(Object array) {
    checkOpen("release");
    Object base =
        Checks.given(array, "the array") instanceof Buffer buffer && buffer.hasArray()
            ? buffer.array()
            : array;
    long identity = Identities.find(base);
    try {
      if (identity != 0) {
        Driver.run("release", () -> Native.release(executable.key, identity));
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void dispose() {
    resource.dispose();
    Background.awaitFutures(this);
  }
}
