package com.aparapi;

import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Keeper;
import io.kernelbind.KernelbindException;
import io.kernelbind.LeakWatch;
import io.kernelbind.Limits;
import io.kernelbind.Parallel;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs kernels on one OpenCL device, and holds the code of all their classes. Thread-safe. */
final class OnOpenCL {
  private static final Map<Device, OnOpenCL> KNOWN = new ConcurrentHashMap<>();

  private final Device device;

  /** Each use of the code holds the read lock. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private volatile @Nullable Parallel parallel;

  /** A limit counts only once a launch has been refused, since some drivers understate it. */
  private final ClassValue<AtomicInteger> largestGroups =
      new ClassValue<>() {
        @Override
        protected AtomicInteger computeValue(Class<?> type) {
          return new AtomicInteger(Integer.MAX_VALUE);
        }
      };

  private OnOpenCL(Device device) {
    this.device = device;
  }

  static OnOpenCL of(OpenCLDevice device) {
    return KNOWN.computeIfAbsent(device.unwrap(), OnOpenCL::new);
  }

  /** Waits for the passes that are running, and releases the code on every device. */
  static void releaseAll() {
    KNOWN.values().forEach(OnOpenCL::release);
  }

  private void release() {
    lock.writeLock().lock();
    try {
      Parallel old = parallel;
      parallel = null;
      if (old != null) {
        old.close();
      }
    } finally {
      lock.writeLock().unlock();
    }
  }

  private <T> T ask(Function<Parallel, T> question) {
    lock.readLock().lock();
    try {
      Parallel known = parallel;
      return question.apply(known != null ? known : open());
    } finally {
      lock.readLock().unlock();
    }
  }

  private void use(Consumer<Parallel> work) {
    Object unused =
        ask(
            it -> {
              work.accept(it);
              return it;
            });
  }

  private synchronized Parallel open() {
    Parallel known = parallel;
    if (known == null) {
      known = LeakWatch.exempt(() -> Parallel.on(device, OnOpenCL::withOptions));
      parallel = known;
    }
    return known;
  }

  private static Program withOptions(Program program) {
    return (Config.enableProfiling ? program.profiled() : program).deviceMath();
  }

  Limits build(Kernel kernel) {
    return ask(it -> it.limits(kernel));
  }

  /** Runs one pass, for which all its arrays travel. */
  void run(Kernel kernel, Range range) {
    launch(kernel, range, items -> use(it -> it.forEach(items, kernel)));
  }

  /** Runs one pass on copies. */
  void run(Kernel kernel, Range range, Copies copies) {
    try {
      launch(
          kernel,
          range,
          items -> copies.lend(device, keeper -> use(it -> it.forEach(items, kernel, keeper))));
    } catch (AparapiKernelFailedException e) {
      copies.noteFailure(e, false);
      throw e;
    } catch (DeviceException e) {
      if (e.isDeviceLost()) {
        copies.noteFailure(e, true);
      }
      throw e;
    }
  }

  /**
   * Gives {@code passes} a way to run one. The arrays stay on the device until it returns.
   *
   * @return false if they do not fit, and no pass has run. Outside a batch they may move in pieces.
   */
  boolean runInBatch(Kernel kernel, Range range, Consumer<Runnable> passes) {
    var hasBegun = new AtomicBoolean();
    try (DeviceArray<int[]> fence = device.allocate(int[].class, 1)) {
      Consumer<io.kernelbind.Range> pass =
          items -> {
            use(it -> it.forEach(items, kernel));
            hasBegun.set(true);
            // This waits, so that a pass can be followed, cancelled, and named if it fails.
            int[] unused = fence.read();
          };
      device.batch(() -> passes.accept(() -> launch(kernel, range, pass)));
      return true;
    } catch (IllegalArgumentException | DeviceException e) {
      if (hasBegun.get() || (e instanceof DeviceException it && !it.isOutOfMemory())) {
        throw e;
      }
      return false;
    }
  }

  private void launch(Kernel kernel, Range given, Consumer<io.kernelbind.Range> pass) {
    Range range = given.isLocalIsDerived() ? given.within(largestGroup(kernel).get()) : given;
    io.kernelbind.Range items = range.unwrap();
    try {
      pass.accept(items);
    } catch (KernelbindException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      if (e instanceof IllegalArgumentException refusal && !wasThrownBy(kernel, e)) {
        lowerLimit(kernel, range, refusal);
        launch(kernel, range, pass);
        return;
      }
      throw new AparapiKernelFailedException(
          "Pass Id: " + kernel.getKernelState().getPassId() + " - " + e, e);
    }
  }

  /** Throws the refusal of a launch, unless it may be of a derived group that is too large. */
  private void lowerLimit(Kernel kernel, Range range, IllegalArgumentException refusal) {
    long most = build(kernel).maxWorkGroupSize();
    if (!range.isLocalIsDerived() || range.getWorkGroupSize() <= most) {
      throw refusal;
    }
    largestGroup(kernel).set((int) most);
  }

  private AtomicInteger largestGroup(Kernel kernel) {
    return largestGroups.get(kernel.getClass());
  }

  /** The frames of an item's exception lead through the kernel's {@code run}. */
  private static boolean wasThrownBy(Kernel kernel, Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().equals(OnOpenCL.class.getName())) {
        return false;
      }
      for (Class<?> type = kernel.getClass(); type != null; type = type.getSuperclass()) {
        if (frame.getClassName().equals(type.getName())) {
          return true;
        }
      }
    }
    return false;
  }

  /** The arrays of primitives that a kernel's code uses. */
  Set<Object> arraysOf(Kernel kernel) {
    Set<Object> found = Collections.newSetFromMap(new IdentityHashMap<>());
    Keeper noting =
        (array, path, isWritten) -> {
          found.add(array);
          return null;
        };
    use(it -> it.forEach(io.kernelbind.Range.of(0), kernel, noting));
    return found;
  }

  /** Those of this thread's latest passes, as far back as a profile goes. */
  @SuppressWarnings("deprecation") // threadId() is newer than JDK 17.
  List<ProfileInfo> latestSteps(int passes) {
    long thread = Thread.currentThread().getId();
    List<Profile.Call> own =
        ask(Parallel::profile).latest().stream().filter(it -> it.threadId() == thread).toList();
    List<Profile.Event> events =
        own.stream()
            .skip(Math.max(0, own.size() - passes))
            .flatMap(call -> call.events().stream())
            .toList();
    var steps = new ArrayList<ProfileInfo>();
    for (Profile.Event it : events) {
      int type =
          switch (it.kind()) {
            case UPLOAD -> 0;
            case KERNEL -> 1;
            case DOWNLOAD -> 2;
          };
      steps.add(new ProfileInfo(it.label(), type, it.start(), it.end(), it.submit(), it.queued()));
    }
    return steps;
  }
}
