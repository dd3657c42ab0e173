package com.aparapi;

import com.aparapi.Kernel.KernelState;
import com.aparapi.exception.AparapiKernelFailedException;
import io.kernelbind.Item;
import io.kernelbind.Parallel;
import org.jspecify.annotations.Nullable;

/** One pass of a kernel in plain Java. Each thread runs a clone of it. */
final class OnThreads {
  private static final Parallel JVM = Parallel.onJvm();
  private static final int PARTS = 4 * Runtime.getRuntime().availableProcessors();

  private final Kernel kernel;
  private final Range range;
  private final int pass;
  private final boolean isSequential;

  /** The items of one work-group. */
  private final io.kernelbind.Range group;

  OnThreads(Kernel kernel, Range given, int pass, boolean isSequential) {
    this.kernel = kernel;
    int most = (int) JVM.limits(kernel).maxWorkGroupSize();
    this.range = given.isLocalIsDerived() ? given.within(most) : given;
    this.pass = pass;
    this.isSequential = isSequential;
    int x = range.getLocalSize_0();
    int y = range.getLocalSize_1();
    int z = range.getLocalSize_2();
    this.group = io.kernelbind.Range.of(x, y, z).local(x, y, z);
  }

  void run() {
    range.checkGroups();
    long groups = (long) range.getNumGroups(0) * range.getNumGroups(1) * range.getNumGroups(2);
    // The clones share the local arrays, so work-groups must take turns at those.
    boolean isAlone = isSequential || ArrayFields.of(kernel).hasLocal();
    int parts = (int) Math.min(groups, isAlone ? 1 : PARTS);
    JVM.forEach(parts, part -> new Part().run(groups * part / parts, groups * (part + 1) / parts));
  }

  /** Some work-groups, which run one after the other. */
  private final class Part {
    private final Thread thread = Thread.currentThread();
    private final int[] groupIds = new int[3];

    /** By item. Those after the first are needed only once a barrier gives each item a thread. */
    private final @Nullable Kernel[] clones = new Kernel[range.getWorkGroupSize()];

    void run(long from, long to) {
      for (long number = from; number < to; number++) {
        long rest = number;
        for (int dimension = 0; dimension < 3; rest /= range.getNumGroups(dimension++)) {
          groupIds[dimension] = (int) (rest % range.getNumGroups(dimension));
        }
        if (clones.length == 1) {
          runItem(0, 0, 0);
        } else {
          JVM.forEach(group, () -> runItem(Item.globalId(0), Item.globalId(1), Item.globalId(2)));
        }
      }
    }

    private void runItem(int x, int y, int z) {
      boolean isFirst = thread.equals(Thread.currentThread());
      Kernel clone =
          cloneFor(isFirst ? 0 : (z * range.getLocalSize_1() + y) * range.getLocalSize_0() + x);
      KernelState state = clone.getKernelState();
      place(state, 0, x);
      place(state, 1, y);
      place(state, 2, z);
      try {
        clone.run();
      } catch (RuntimeException | AssertionError e) {
        if (isSequential) {
          throw e;
        }
        throw new AparapiKernelFailedException(state.describe(), e);
      }
    }

    private void place(KernelState state, int dimension, int localId) {
      state.setLocalId(dimension, localId);
      state.setGroupId(dimension, groupIds[dimension]);
      state.setGlobalId(dimension, groupIds[dimension] * range.getLocalSize(dimension) + localId);
    }

    private Kernel cloneFor(int item) {
      Kernel clone = clones[item];
      if (clone == null) {
        clone = kernel.cloneForItems();
        ArrayFields.of(kernel).separate(clone);
        KernelState state = clone.getKernelState();
        state.setRange(range);
        state.setPassId(pass);
        state.hasGroup = clones.length > 1;
        clones[item] = clone;
      }
      return clone;
    }
  }
}
