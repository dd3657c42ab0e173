package io.kernelbind.internal.call;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Task;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import io.kernelbind.internal.memory.Identities;
import io.kernelbind.internal.program.Compiler;
import io.kernelbind.internal.program.Executable;
import io.kernelbind.internal.program.Recipe;
import io.kernelbind.internal.program.Signature;
import io.kernelbind.internal.telemetry.Recorder;
import io.kernelbind.internal.telemetry.Telemetry;
import io.kernelbind.internal.translation.JavaProgram;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A program that is open on one device: what stands behind an interface or a {@code Kernels}. */
public final class Session {
  /** What its program costs a driver, roughly. */
  private static final long WEIGHT = 256 << 10;

  public final DeviceContext device;
  public final List<Signature> signatures;
  public final Recorder recorder;

  final Executable executable;
  public final CommandOptions options;
  final boolean timed;

  /** Null unless its program is in Java. */
  final @Nullable JavaCalls java;

  /** Those whose futures have yet to complete. */
  final Set<BackgroundCall> backgroundCalls = ConcurrentHashMap.newKeySet();

  /** The sessions of the same binding on other devices. */
  private volatile List<Session> peers = List.of();

  private volatile @Nullable List<KernelInfo> kernels;
  public final Resource resource;

  /** {@code owner} is what profiles and reports of leaks call it. */
  public Session(
      DeviceContext device, Recipe recipe, boolean profiled, boolean checked, String owner) {
    CommandOptions given = CommandOptions.fromSettings();
    this.options = new CommandOptions(given.transfer(), checked || given.checked());
    Resource.makeRoom(device);
    this.device = device;
    this.timed = profiled || Telemetry.wantsDeviceTimes();
    this.recorder = new Recorder(device, owner);
    Compiler.Built built = Compiler.compile(device, recipe, timed);
    this.executable = built.executable();
    this.signatures = built.signatures();
    this.java =
        built.java() == null ? null : new JavaCalls(this, built.java(), executable, signatures);
    this.resource =
        Resource.open(
            this,
            "The binding of " + owner,
            WEIGHT,
            java == null ? executable::close : java.closer());
  }

  /** Its program, which must be in Java. */
  public JavaProgram javaProgram() {
    return Objects.requireNonNull(java).translated.program();
  }

  /** Lets its split calls run on the others' devices too. */
  public void shareWith(List<Session> sessions) {
    if (sessions.size() > 1 && !device.isIsolated()) {
      peers =
          sessions.stream().filter(other -> other != this && !other.device.isIsolated()).toList();
    }
  }

  /** The same kernel on each device that may share a split call. */
  List<Protocol.Peer> peersOf(int kernel) {
    var found = new ArrayList<Protocol.Peer>(0);
    Signature own = signatures.get(kernel);
    for (Session peer : peers) {
      for (int index = 0; index < peer.signatures.size(); index++) {
        Signature other = peer.signatures.get(index);
        if (other.name().equals(own.name()) && other.parameters().equals(own.parameters())) {
          found.add(new Protocol.Peer(peer.executable.key, index));
        }
      }
    }
    return found;
  }

  /** Whether its program may have global variables, of which each device would have its own. */
  public boolean hasGlobals() {
    return !signatures.isEmpty() && describe(0).hasGlobals();
  }

  public boolean isDisposed() {
    return resource.isDisposed();
  }

  public void checkOpen(String where) {
    if (resource.isDisposed()) {
      throw new IllegalStateException(where + ": the binding has been disposed");
    }
  }

  public KernelInfo describe(int kernel) {
    try {
      List<KernelInfo> known = kernels != null ? kernels : executable.kernels();
      kernels = known;
      return known.get(kernel);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Frees what is held for one Java array. */
  public void release(Object array) {
    checkOpen("release");
    Checks.given(array, "the array");
    long identity =
        Identities.find(array instanceof Buffer view && view.hasArray() ? view.array() : array);
    try {
      if (identity != 0) {
        byte[] unused =
            new Task(device.id).run("release", new Call.Release(executable.key, identity));
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Waits for its calls and their futures, but not for the futures' callbacks. */
  public void dispose() {
    resource.dispose();
    backgroundCalls.forEach(BackgroundCall::await);
  }
}
