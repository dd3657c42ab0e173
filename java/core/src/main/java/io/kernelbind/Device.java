package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.BindingProxy;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol.Properties;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Reserve;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.ArrayType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An OpenCL device, and the place to start: it binds interfaces and allocates arrays.
 *
 * <p>A value that needs no closing. Any thread may use it. Sizes of memory are in bytes.
 */
public final class Device {
  /** What a device is. */
  public enum Kind {
    /** The host's own processors. */
    CPU,
    /** A graphics processor. */
    GPU,
    /** A dedicated accelerator. */
    ACCELERATOR,
    /** Anything else. */
    OTHER
  }

  final DeviceContext context;
  private final Properties info;

  private Device(DeviceContext context) {
    this.context = context;
    this.info = context.info;
  }

  static Device of(DeviceContext context) {
    return (Device) context.facade(Device::new);
  }

  /** Every usable device, in the drivers' order. It is empty if there is no driver. */
  public static List<Device> all() {
    return Devices.get().all().stream().map(Device::of).toList();
  }

  /** One sentence for each library, platform or device that {@link #all} leaves out. */
  public static List<String> skipped() {
    return Devices.get().skipped();
  }

  /**
   * The device that the setting {@code kernelbind.device} names, by index or part of its name, or
   * else the likeliest to be fast: a discrete GPU before an integrated one, and that before a CPU.
   *
   * @throws KernelbindException if there is none, saying what to install
   */
  public static Device best() {
    return of(Devices.get().best());
  }

  /**
   * The best of the devices with this text in their name, or else in their vendor's or platform's,
   * in any case. A number of one or two digits is an {@link #index}, which tells apart devices that
   * share a name.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Device named(String part) {
    return of(Devices.get().named(part));
  }

  /** Binds an interface over several devices, to the program of its {@link Source}. */
  public static <T extends Binding> T bind(List<Device> devices, Class<T> type) {
    return bind(devices, type, Program.of(checkType(type)));
  }

  /**
   * Binds an interface over several devices. A call goes to the device of its device arrays and
   * images, or of the thread's batch, or else to the least busy; of equals, to the first listed. A
   * {@linkplain Split split} call is shared among them.
   */
  public static <T extends Binding> T bind(List<Device> devices, Class<T> type, Program program) {
    Program whole = Checks.given(program, "the program").withExpressionsOf(checkType(type));
    if (Checks.given(devices, "the list of devices").isEmpty()) {
      throw Checks.invalid("The list of devices is empty");
    }
    var sessions = new ArrayList<Session>(1);
    try {
      for (Device device : new LinkedHashSet<>(devices)) {
        sessions.add(whole.open(Checks.given(device, "a device"), type.getSimpleName()));
      }
      return BindingProxy.implement(type, sessions, program.origin(), ApiUnwrapper.INSTANCE);
    } catch (RuntimeException | Error e) {
      sessions.forEach(Session::dispose);
      throw e;
    }
  }

  private static Class<?> checkType(Class<?> type) {
    if (!Checks.given(type, "the interface").isInterface()
        || !Binding.class.isAssignableFrom(type)) {
      throw Checks.invalid("%s is not an interface that extends Binding", type.getName());
    }
    return type;
  }

  /**
   * Binds an interface to the program of its {@link Source}.
   *
   * @throws BuildException if the program does not build
   * @throws MismatchException if a method does not match its kernel
   */
  public <T extends Binding> T bind(Class<T> type) {
    return bind(List.of(this), type);
  }

  /** Binds an interface to a program, whatever {@link Source} it may have. */
  public <T extends Binding> T bind(Class<T> type, Program program) {
    return bind(List.of(this), type, program);
  }

  /** Builds a program whose kernels are known only at run time. */
  public Kernels load(Program program) {
    String origin = Checks.given(program, "the program").origin();
    return new Kernels(this, program.open(this, origin));
  }

  /**
   * An array of zeros on this device, such as {@code allocate(float[].class, n)}. Records are laid
   * out as plain C structs.
   */
  public <A> DeviceArray<A> allocate(Class<A> type, long length) {
    return allocate(ArrayType.of(type, null), length);
  }

  /**
   * An array of records that are laid out as a kernel's {@link Parameter#type}. That is needed
   * where vectors or attributes make the layout differ from a plain C struct's.
   */
  public <A> DeviceArray<A> allocate(Class<A> type, long length, DataType layout) {
    return allocate(ArrayType.of(type, Checks.given(layout, "layout")), length);
  }

  /** As {@link #allocate(Class, long)}, for languages that do not widen an {@code int}. */
  public <A> DeviceArray<A> allocate(Class<A> type, int length) {
    return allocate(type, (long) length);
  }

  private <A> DeviceArray<A> allocate(ArrayType<A> type, long length) {
    return new DeviceArray<>(this, new ArraySlice<>(context, type, length, false, true));
  }

  /**
   * As {@link #allocate(Class, long)}, but its elements are unspecified until they are written.
   * That saves a pass over the memory and a wait.
   */
  public <A> DeviceArray<A> allocateUninitialized(Class<A> type, long length) {
    return allocateUninitialized(ArrayType.of(type, null), length);
  }

  private <A> DeviceArray<A> allocateUninitialized(ArrayType<A> type, long length) {
    return new DeviceArray<>(this, new ArraySlice<>(context, type, length, false, false));
  }

  /** A device array with the elements of a Java array of primitives or records. */
  public <A> DeviceArray<A> upload(A values) {
    @SuppressWarnings("unchecked") // An array of records or primitives has no subtypes.
    var type = ArrayType.of((Class<A>) Checks.given(values, "the Java array").getClass(), null);
    var array = allocateUninitialized(type, type.lengthOf(values));
    try {
      array.write(values);
      return array;
    } catch (RuntimeException | Error e) {
      array.dispose();
      throw e;
    }
  }

  /** A new scope, which disposes of all that it has made when it is closed. */
  public Scope scope() {
    return new Scope(this, 0);
  }

  /**
   * As {@link #scope()}, once this many bytes of the {@link #memoryBudget} are its own. What the
   * scope makes, and what this thread's calls, batches and arrays use until it is closed, comes out
   * of those. So tasks that take their memory in slow steps cannot each get only a part.
   *
   * @throws DeviceException if the bytes can never fit, or others do not give them back in time
   */
  public Scope scope(long bytes) {
    CommandOptions.applyLimits();
    return new Scope(this, Checks.atLeast(0, bytes, "the number of bytes"));
  }

  /**
   * Runs work that takes at most so many bytes in several steps, and returns its result. Such work
   * takes turns where it does not all fit. Unlike {@link #scope(long)}, this makes do without what
   * the program keeps on the device, and with a reserve that the thread has already. So a library
   * can wrap its calls in it, with an estimate that is too high.
   */
  public <T> T withReserve(long bytes, Supplier<T> work) {
    CommandOptions.applyLimits();
    return Reserve.inTurn(
        context, Checks.atLeast(0, bytes, "the number of bytes"), Checks.given(work, "work"));
  }

  /** As {@link #withReserve(long, Supplier)}, for work that has no result. */
  public void withReserve(long bytes, Runnable work) {
    Checks.given(work, "work");
    boolean unused =
        withReserve(
            bytes,
            () -> {
              work.run();
              return true;
            });
  }

  /** As {@link #allocateHost(Class, long)}, for languages that do not widen an {@code int}. */
  public <A> HostArray<A> allocateHost(Class<A> type, int length) {
    return allocateHost(type, (long) length);
  }

  /** An array of zeros in host memory that this device reaches at its best speed. */
  public <A> HostArray<A> allocateHost(Class<A> type, long length) {
    return new HostArray<>(
        this, new ArraySlice<>(context, ArrayType.of(type, null), length, true, true));
  }

  /** An image of zeros. */
  public DeviceImage allocateImage(
      DeviceImage.Shape shape, DeviceImage.Order order, DeviceImage.Channel channel) {
    return new DeviceImage(this, shape, order, channel);
  }

  /**
   * Runs {@code calls}, in which this thread's calls are only queued, and then waits for them all.
   *
   * <p>A Java array belongs to the batch from its first use to the end: it goes up once, stays on
   * the device, and comes down once if any call wrote it. If the batch fails, or {@code calls}
   * throws, no Java array is written by a kernel. {@link DeviceArray#read} waits for what is
   * queued. A nested batch joins the outer one, and fails it by throwing after it has queued work.
   * Background calls and other devices are refused, and a binding's disposal takes effect at the
   * end. An open batch never blocks another thread.
   *
   * <p>Two kinds of code run as if there were no batch: a binding's default method that returns a
   * value, and a task that the JDK runs on this thread, as it may while the thread waits. Java
   * memory that they are given comes down first, and leaves the batch. But such a task's call joins
   * the batch if all its memory is device memory that the batch has used.
   */
  public void batch(Runnable calls) {
    Batches.run(context, Checks.given(calls, "calls"));
  }

  /** What is held on this device now. */
  public Usage usage() {
    return context.usage();
  }

  /**
   * The most that may be held on this device: {@code kernelbind.memory}, or else all its memory.
   */
  public long memoryBudget() {
    CommandOptions.applyLimits();
    return context.budget();
  }

  /** Sets the {@link #memoryBudget}, in place of {@code kernelbind.memory}. What is held stays. */
  public void setMemoryBudget(long bytes) {
    context.setBudget(Checks.atLeast(0, bytes, "the budget"));
  }

  /**
   * The part of the {@link #memoryBudget} that this thread could take now. Other programs' use is
   * not counted.
   */
  public long memoryAvailable() {
    CommandOptions.applyLimits();
    return context.room();
  }

  /** Releases everything that is idle. With nothing open, the driver then holds nothing of ours. */
  public void trim() {
    context.trim();
  }

  /** As {@link #isolated(Duration)}, with no time limit. */
  public Device isolated() {
    return of(context.isolated(0));
  }

  /**
   * This device, with its driver in a helper process of its own. A kernel that faults, or a driver
   * that crashes, then ends only the helper: the calls in flight throw a {@link DeviceException},
   * device arrays and global variables are lost, and other bindings go on working. That contains
   * faults, and is no sandbox.
   *
   * <p>Waiting for a turn does not count towards the limit. A helper is also ended if it is frozen
   * for a second longer than that, or stuck for a minute in some other call of the driver's. It
   * runs as the user that the JVM was when it started, and shares only the JVM's standard output.
   * Its shared memory counts towards {@code ulimit -v} in both processes.
   *
   * @param limit how long one kernel or one build may run before the helper is ended
   * @throws KernelbindException on a system that has no helpers
   */
  public Device isolated(Duration limit) {
    if (Checks.given(limit, "the limit").isNegative() || limit.isZero()) {
      throw Checks.invalid("the limit is %s, and must be positive; isolated() has none", limit);
    }
    return of(context.isolated(Math.max(1, TimeUnit.MILLISECONDS.convert(limit))));
  }

  /** Whether its driver runs in a helper process. */
  public boolean isIsolated() {
    return context.isIsolated();
  }

  /**
   * Lends the driver's own handles of this device and of some of its arrays, for another OpenCL
   * library. Earlier calls on the arrays come first. Until the result is closed, other threads'
   * calls on them wait, and this thread's are refused.
   *
   * <p>So is a call that would leave two borrowers waiting for each other. An array that is
   * disposed of stays valid until the handles close.
   *
   * @throws IllegalStateException inside a batch, or on an isolated device
   */
  public Handles borrow(DeviceArray<?>... arrays) {
    refuseIfIsolated("Device.borrow");
    return new Handles(
        context,
        Stream.of(Checks.given(arrays, "the arrays"))
            .<ArraySlice<?>>map(array -> Checks.given(array, "an array").slice)
            .toList());
  }

  /**
   * Has {@code hook} run, on any thread, before each of this device's contexts is released, so that
   * another library can drop what it keeps for it. Adding the same hook again has no effect.
   *
   * @throws IllegalStateException on an isolated device
   */
  public void beforeRelease(Runnable hook) {
    refuseIfIsolated("Device.beforeRelease");
    context.releaseHooks.add(Checks.given(hook, "the hook"));
  }

  private void refuseIfIsolated(String where) {
    if (isIsolated()) {
      throw new IllegalStateException(
          where
              + ": an isolated device's context is in another process; use a device that is not"
              + " isolated");
    }
  }

  /** Its place in {@link #all}. */
  public int index() {
    return context.index;
  }

  /**
   * Its number among its platform's devices in the order of their PCI addresses, which is how
   * vendors' tools and cluster schedulers count. A CPU has none.
   */
  public OptionalInt vendorIndex() {
    if (kind() == Kind.CPU) {
      return OptionalInt.empty();
    }
    List<Device> siblings =
        all().stream()
            .filter(other -> other.kind() != Kind.CPU && other.platform().equals(platform()))
            .sorted(Comparator.comparingLong(other -> other.info.pciAddress()))
            .toList();
    return OptionalInt.of(siblings.indexOf(all().get(index())));
  }

  /** The name that its driver gives it. */
  public String name() {
    return info.name();
  }

  /** What it is. */
  public Kind kind() {
    return Kind.valueOf(info.kind().name());
  }

  /** Who made it. */
  public String vendor() {
    return info.vendor();
  }

  /** Its OpenCL version, such as {@code OpenCL 3.0 CUDA}. */
  public String version() {
    return info.version();
  }

  /** Its driver's version. */
  public String driverVersion() {
    return info.driverVersion();
  }

  /** Its platform's name. */
  public String platform() {
    return info.platform();
  }

  /** Who made its platform. */
  public String platformVendor() {
    return info.platformVendor();
  }

  /** Its platform's OpenCL version. */
  public String platformVersion() {
    return info.platformVersion();
  }

  /** Its extensions, such as {@code cl_khr_fp64}. */
  public Set<String> extensions() {
    return context.extensions;
  }

  /** The number of its compute units. */
  public int computeUnits() {
    return (int) info.computeUnits();
  }

  /** The most items in a work-group. A kernel may allow fewer. */
  public long maxWorkGroupSize() {
    return info.maxWorkGroupSize();
  }

  /** The largest local size in dimension 0, 1 or 2. */
  public long maxWorkItemSize(int dimension) {
    Checks.within(dimension, 1, 3, "a device's dimensions");
    return info.maxWorkItemSizes()[dimension];
  }

  /** The size of its memory. */
  public long globalMemory() {
    return info.globalMemory();
  }

  /** The local memory that a work-group may use. */
  public long localMemory() {
    return info.localMemory();
  }

  /** The largest argument for a {@code constant} pointer. */
  public long constantMemory() {
    return info.constantMemory();
  }

  /** The largest single array. */
  public long maxAllocation() {
    return info.maxAllocation();
  }

  /** The multiple of bytes at which a slice must start for a kernel to use it with no copy. */
  public int alignment() {
    return (int) info.alignment();
  }

  /** Whether it has images. */
  public boolean hasImages() {
    return info.images();
  }

  /** Whether it shares the host's memory, as a CPU or an integrated GPU does. */
  public boolean hasUnifiedMemory() {
    return context.hasUnifiedMemory();
  }

  @Override
  public String toString() {
    return context.toString();
  }
}
