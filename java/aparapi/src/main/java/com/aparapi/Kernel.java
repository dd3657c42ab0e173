package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.kernel.KernelAtomics;
import com.aparapi.internal.kernel.KernelDeviceProfile;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.KernelRunner;
import com.aparapi.internal.util.Reflection;
import io.kernelbind.BuildException;
import io.kernelbind.Item;
import io.kernelbind.Limits;
import io.kernelbind.Placement;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs its {@link #run} method for each item of a range, on an OpenCL device or on Java's threads.
 * Its fields are read anew for each execution, and the arrays that it writes come back.
 *
 * <p>Threads that share a kernel take turns. All the kernels of a class share their code, and one
 * holds something to {@linkplain #dispose dispose} of only in {@linkplain #setExplicit explicit}
 * mode.
 */
@Placement(Marks.class)
public abstract class Kernel extends KernelAtomics implements Cloneable, Runnable {
  /** Ends the name of a field that is {@link Local}. */
  public static final String LOCAL_SUFFIX = "_$local$";

  /** Ends the name of a field that is {@link Constant}. */
  public static final String CONSTANT_SUFFIX = "_$constant$";

  /** With a length after it, ends the name of a field that is in {@link PrivateMemorySpace}. */
  public static final String PRIVATE_SUFFIX = "_$private$";

  /** Each work-group has its own array of this field's lengths, with undefined contents. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Local {}

  /** The kernel only reads this array. That is found out anyway, so it may have any size. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Constant {}

  /** Each item has its own array in this field. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.FIELD)
  public @interface PrivateMemorySpace {
    /** Its length. */
    int value();
  }

  /** A device skips the calls of this method, if it returns nothing. So it may print or log. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.FIELD})
  public @interface NoCL {}

  /** A kind of device to run on. */
  public enum EXECUTION_MODE {
    /** Whatever the {@link KernelManager} prefers. */
    AUTO,
    /** The same. */
    NONE,
    GPU,
    CPU,
    /** Java's threads. */
    JTP,
    /** The calling thread. */
    SEQ,
    ACC;

    /** Returns whether it names a kind of OpenCL device. */
    public boolean isOpenCL() {
      return this == GPU || this == CPU || this == ACC;
    }
  }

  /** The item that a kernel stands for in plain Java. Set it to call {@link #run} directly. */
  @SuppressWarnings("ClassCanBeStatic") // Aparapi's is not.
  public final class KernelState {
    private int[] globalIds = new int[3];
    private int[] localIds = new int[3];
    private int[] groupIds = new int[3];
    private @Nullable Range range;
    private int passId;

    /** Whether other items run beside it. */
    boolean hasGroup;

    private KernelState() {}

    public int[] getGlobalIds() {
      return Item.isOnDevice()
          ? new int[] {Item.globalId(0), Item.globalId(1), Item.globalId(2)}
          : globalIds;
    }

    public void setGlobalIds(int[] ids) {
      globalIds = ids;
    }

    public void setGlobalId(int dimension, int id) {
      globalIds[dimension] = id;
    }

    public int[] getLocalIds() {
      return Item.isOnDevice()
          ? new int[] {Item.localId(0), Item.localId(1), Item.localId(2)}
          : localIds;
    }

    public void setLocalIds(int[] ids) {
      localIds = ids;
    }

    public void setLocalId(int dimension, int id) {
      localIds[dimension] = id;
    }

    public int[] getGroupIds() {
      return Item.isOnDevice()
          ? new int[] {Item.groupId(0), Item.groupId(1), Item.groupId(2)}
          : groupIds;
    }

    public void setGroupIds(int[] ids) {
      groupIds = ids;
    }

    public void setGroupId(int dimension, int id) {
      groupIds[dimension] = id;
    }

    public @Nullable Range getRange() {
      return range;
    }

    public void setRange(@Nullable Range range) {
      this.range = range;
    }

    public int getPassId() {
      return passId;
    }

    public void setPassId(int passId) {
      this.passId = passId;
    }

    /** Waits for the other items of the work-group, if it has any. */
    public void awaitOnLocalBarrier() {
      if (Item.isOnDevice() || hasGroup) {
        Item.barrier();
      }
    }

    /** Returns its pass and its ids. */
    public String describe() {
      return "Pass Id: %s - Group IDs: %s - Global IDs: %s, Local IDs: %s"
          .formatted(
              passId,
              Arrays.toString(groupIds),
              Arrays.toString(globalIds),
              Arrays.toString(localIds));
    }

    private Range range() {
      if (range == null) {
        throw new IllegalStateException("A kernel has sizes only while it is being executed.");
      }
      return range;
    }
  }

  private KernelState state = new KernelState();
  private Execution execution = new Execution(this, new Modes());

  /** A kernel in the mode that {@link Config#executionMode} names. */
  public Kernel() {}

  /** What each item does. */
  @Override
  public abstract void run();

  /** Returns the item's id in the whole range, along the first dimension. */
  protected final int getGlobalId() {
    return getGlobalId(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getGlobalId(int dimension) {
    return Item.isOnDevice() ? Item.globalId(dimension) : state.getGlobalIds()[dimension];
  }

  /** Returns the item's id in its work-group, along the first dimension. */
  protected final int getLocalId() {
    return getLocalId(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getLocalId(int dimension) {
    return Item.isOnDevice() ? Item.localId(dimension) : state.getLocalIds()[dimension];
  }

  /** Returns the id of the item's work-group, along the first dimension. */
  protected final int getGroupId() {
    return getGroupId(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getGroupId(int dimension) {
    return Item.isOnDevice() ? Item.groupId(dimension) : state.getGroupIds()[dimension];
  }

  /** Returns the number of items, along the first dimension. */
  protected final int getGlobalSize() {
    return getGlobalSize(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getGlobalSize(int dimension) {
    return Item.isOnDevice() ? Item.globalSize(dimension) : state.range().getGlobalSize(dimension);
  }

  /** Returns the number of items in a work-group, along the first dimension. */
  protected final int getLocalSize() {
    return getLocalSize(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getLocalSize(int dimension) {
    return Item.isOnDevice() ? Item.localSize(dimension) : state.range().getLocalSize(dimension);
  }

  /** Returns the number of work-groups, along the first dimension. */
  protected final int getNumGroups() {
    return getNumGroups(0);
  }

  /** The same along dimension 0, 1 or 2. */
  protected final int getNumGroups(int dimension) {
    return Item.isOnDevice() ? Item.groups(dimension) : state.range().getNumGroups(dimension);
  }

  /** Returns the number of the pass, from zero. */
  protected final int getPassId() {
    return state.getPassId();
  }

  /** Waits for the other items of the work-group, whose writes it then sees. */
  protected final void localBarrier() {
    state.awaitOnLocalBarrier();
  }

  /** The same as {@link #localBarrier}. */
  protected final void globalBarrier() {
    localBarrier();
  }

  /** The same as {@link #localBarrier}. */
  protected final void localGlobalBarrier() {
    localBarrier();
  }

  public KernelState getKernelState() {
    return state;
  }

  /** Runs so many items, on the {@linkplain #getTargetDevice target device}. */
  public synchronized Kernel execute(int size) {
    return execute(size, 1);
  }

  /** Runs so many items, so many times. */
  public synchronized Kernel execute(int size, int passes) {
    execution.modes.ask(null);
    try {
      return execute(createRange(size), passes);
    } finally {
      execution.modes.ask(null);
    }
  }

  /** Runs the items of a range, on its device if it has one. */
  public synchronized Kernel execute(Range range) {
    return execute(range, 1);
  }

  /**
   * Runs the items of a range so many times. Arrays stay on the device between the passes.
   *
   * @throws com.aparapi.exception.AparapiKernelFailedException with what an item has thrown as its
   *     cause. On the sequential device, that is thrown itself.
   */
  public synchronized Kernel execute(Range range, int passes) {
    return execute("run", range, passes);
  }

  /** The same as {@link #execute(Range)}. As in Aparapi, any name means {@link #run}. */
  public synchronized Kernel execute(String name, Range range) {
    return execute(name, range, 1);
  }

  /** The same as {@link #execute(Range, int)}. As in Aparapi, any name means {@link #run}. */
  public synchronized Kernel execute(String name, Range range, int passes) {
    execution.run(range, passes);
    if (execution.cleansUp) {
      cleanUpArrays();
    }
    return this;
  }

  /** Returns the range for {@link #execute(int)}. */
  protected Range createRange(int size) {
    return execution.rangeOf(size);
  }

  /** Builds its code for a device, so that the first execution need not. */
  public synchronized Kernel compile(@Nullable Device device) throws CompileFailedException {
    return compile("run", device);
  }

  /** The same as {@link #compile(Device)}. As in Aparapi, any name means {@link #run}. */
  public synchronized Kernel compile(String name, @Nullable Device device)
      throws CompileFailedException {
    try {
      execution.compile(device != null ? device : getTargetDevice());
      return this;
    } catch (BuildException e) {
      throw new CompileFailedException(e);
    }
  }

  /** Returns whether {@link #executeFallbackAlgorithm} is to be preferred to Java's threads. */
  public boolean hasFallbackAlgorithm() {
    return false;
  }

  /** Does one pass over the whole range in plain Java. A kernel that has one overrides this. */
  public void executeFallbackAlgorithm(Range range, int passId) {}

  /** Has the execution in progress begin no further pass. Any thread may call it. */
  public void cancelMultiPass() {
    execution.isCancelled = true;
  }

  /** Returns 1 if the latest execution has been cancelled, and else 0. */
  public int getCancelState() {
    return execution.isCancelled
        ? KernelRunner.CANCEL_STATUS_TRUE
        : KernelRunner.CANCEL_STATUS_FALSE;
  }

  /** Returns the pass that is running: -2 before the first, and -1 outside an execution. */
  public int getCurrentPass() {
    return execution.pass;
  }

  public boolean isExecuting() {
    return execution.pass != KernelRunner.PASS_ID_COMPLETED_EXECUTION;
  }

  /** Returns a kernel with the same fields and settings, and with nothing on a device. */
  @Override
  public Kernel clone() {
    try {
      var copy = (Kernel) super.clone();
      copy.state = copy.new KernelState();
      copy.execution = execution.copyFor(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  /** A clone that runs items of the execution in progress, and can ask about it or cancel it. */
  Kernel cloneForItems() {
    Kernel clone = clone();
    clone.execution = execution;
    return clone;
  }

  /** Frees what it holds on a device, and leaves explicit mode. It can still be executed. */
  public synchronized void dispose() {
    execution.copies.close();
    execution.isExplicit = false;
  }

  /**
   * Frees what it holds on a device. If it runs on one, each field that is not final, and whose
   * array of primitives it uses, gets an array of one element, so that the heap can free those too.
   */
  public synchronized void cleanUpArrays() {
    execution.cleanUp();
  }

  /** Releases the code that has been built for all classes. Each is built again at its next use. */
  public static void invalidateCaches() {
    OnOpenCL.releaseAll();
  }

  public boolean isAutoCleanUpArrays() {
    return execution.cleansUp;
  }

  /** Sets whether each execution ends with {@link #cleanUpArrays}. */
  public void setAutoCleanUpArrays(boolean cleansUp) {
    execution.cleansUp = cleansUp;
  }

  /** Returns the device of the latest range if that had one, or else the one that is preferred. */
  public final Device getTargetDevice() {
    return execution.modes.choose(this);
  }

  /** Returns whether the {@linkplain #getTargetDevice target device} is an OpenCL device. */
  public boolean isRunningCL() {
    return getTargetDevice() instanceof OpenCLDevice;
  }

  /** Returns whether a device may be chosen for it. A kernel overrides this to avoid some. */
  public boolean isAllowDevice(Device device) {
    return true;
  }

  /** Returns the mode that was set, or the one to which it has fallen back. */
  public EXECUTION_MODE getExecutionMode() {
    return execution.modes.current();
  }

  public void setExecutionMode(EXECUTION_MODE mode) {
    execution.modes.setCurrent(mode);
  }

  /**
   * Sets the mode, and forgets those that were to follow. Java's threads remain the last resort.
   */
  public void setExecutionModeWithoutFallback(EXECUTION_MODE mode) {
    execution.modes.setOnly(mode);
  }

  /** Sets the mode to {@code JTP}. */
  public void setFallbackExecutionMode() {
    setExecutionMode(EXECUTION_MODE.JTP);
  }

  /** Adds modes, which are tried in their order. They take the place of {@code AUTO}. */
  public void addExecutionModes(EXECUTION_MODE... modes) {
    execution.modes.add(List.of(modes));
  }

  public boolean hasNextExecutionMode() {
    return execution.modes.hasNext();
  }

  /** Goes on to the next mode, if there is one. */
  public void tryNextExecutionMode() {
    execution.modes.tryNext();
  }

  /** Returns the most items in one of its work-groups on a device. */
  public int getKernelMaxWorkGroupSize(Device device) throws QueryFailedException {
    return (int) limits(device).maxWorkGroupSize();
  }

  /** Returns the number of items in whose multiples its work-groups run best on a device. */
  public int getKernelPreferredWorkGroupSizeMultiple(Device device) throws QueryFailedException {
    return (int) limits(device).preferredMultiple();
  }

  /** Returns the bytes of local memory that a work-group takes on a device. */
  public long getKernelLocalMemSizeInUse(Device device) throws QueryFailedException {
    return limits(device).localMemory();
  }

  /** Returns the bytes of its own that an item takes at least on a device. */
  public long getKernelMinimumPrivateMemSizeInUsePerWorkItem(Device device)
      throws QueryFailedException {
    return limits(device).privateMemory();
  }

  /** Returns three zeros if it builds, since its code is not tied to one size of work-group. */
  public int[] getKernelCompileWorkGroupSize(Device device) throws QueryFailedException {
    limits(device);
    return new int[3];
  }

  private synchronized Limits limits(Device device) throws QueryFailedException {
    try {
      return execution.compile(device);
    } catch (BuildException e) {
      throw new QueryFailedException(e);
    }
  }

  /** Sets the observer of all the kernels of this class, or with null removes it. */
  public void registerProfileReportObserver(@Nullable IProfileReportObserver observer) {
    profile().setReportObserver(observer);
  }

  /** Returns the report of this class's latest execution on a device, or null. */
  public @Nullable WeakReference<ProfileReport> getProfileReportLastThread(Device device) {
    KernelDeviceProfile found = profile().getDeviceProfile(device);
    return found == null ? null : found.getReportLastThread();
  }

  /** The same for the latest that this thread made. */
  public @Nullable WeakReference<ProfileReport> getProfileReportCurrentThread(Device device) {
    KernelDeviceProfile found = profile().getDeviceProfile(device);
    return found == null ? null : found.getReportCurrentThread();
  }

  /** Returns the milliseconds that this class's latest execution took, or NaN. */
  public double getExecutionTime() {
    return profile().getLastExecutionTime();
  }

  /** Returns how many of those went into translating and building it, or NaN. */
  public double getConversionTime() {
    return profile().getLastConversionTime();
  }

  /** Returns the milliseconds of all this class's executions on its latest device, or NaN. */
  public double getAccumulatedExecutionTime() {
    return profile().getAccumulatedTotalTime();
  }

  /** The same for a given device. */
  public double getAccumulatedExecutionTimeAllThreads(Device device) {
    KernelDeviceProfile found = profile().getDeviceProfile(device);
    return found == null
        ? Double.NaN
        : found.getCumulativeElapsedTimeAllGlobal() / KernelProfile.MILLION;
  }

  /** The same for those that this thread made. */
  public double getAccumulatedExecutionTimeCurrentThread(Device device) {
    KernelDeviceProfile found = profile().getDeviceProfile(device);
    return found == null
        ? Double.NaN
        : found.getCumulativeElapsedTimeAllCurrentThread() / KernelProfile.MILLION;
  }

  /**
   * Returns the steps of its latest execution on a device, or null unless {@link
   * Config#enableProfiling} is set.
   */
  public @Nullable List<ProfileInfo> getProfileInfo() {
    return execution.steps;
  }

  private KernelProfile profile() {
    return KernelManager.instance().getProfile(getClass());
  }

  /**
   * Sets whether arrays stay on the device. Each then goes up when a field is first found to hold
   * it, and otherwise moves only by {@code put} and {@code get}.
   */
  public void setExplicit(boolean isExplicit) {
    execution.isExplicit = isExplicit;
  }

  public boolean isExplicit() {
    return execution.isExplicit;
  }

  /** In explicit mode, has the next execution take this array to the device again. */
  public Kernel put(float[] array) {
    return putAny(array);
  }

  public Kernel put(float[][] array) {
    return putAny(array);
  }

  public Kernel put(float[][][] array) {
    return putAny(array);
  }

  public Kernel put(double[] array) {
    return putAny(array);
  }

  public Kernel put(double[][] array) {
    return putAny(array);
  }

  public Kernel put(double[][][] array) {
    return putAny(array);
  }

  public Kernel put(int[] array) {
    return putAny(array);
  }

  public Kernel put(int[][] array) {
    return putAny(array);
  }

  public Kernel put(int[][][] array) {
    return putAny(array);
  }

  public Kernel put(long[] array) {
    return putAny(array);
  }

  public Kernel put(long[][] array) {
    return putAny(array);
  }

  public Kernel put(long[][][] array) {
    return putAny(array);
  }

  public Kernel put(byte[] array) {
    return putAny(array);
  }

  public Kernel put(byte[][] array) {
    return putAny(array);
  }

  public Kernel put(byte[][][] array) {
    return putAny(array);
  }

  public Kernel put(char[] array) {
    return putAny(array);
  }

  public Kernel put(char[][] array) {
    return putAny(array);
  }

  public Kernel put(char[][][] array) {
    return putAny(array);
  }

  public Kernel put(boolean[] array) {
    return putAny(array);
  }

  public Kernel put(boolean[][] array) {
    return putAny(array);
  }

  public Kernel put(boolean[][][] array) {
    return putAny(array);
  }

  /** In explicit mode, gives this array what the device holds for it. */
  public Kernel get(float[] array) {
    return getAny(array);
  }

  public Kernel get(float[][] array) {
    return getAny(array);
  }

  public Kernel get(float[][][] array) {
    return getAny(array);
  }

  public Kernel get(double[] array) {
    return getAny(array);
  }

  public Kernel get(double[][] array) {
    return getAny(array);
  }

  public Kernel get(double[][][] array) {
    return getAny(array);
  }

  public Kernel get(int[] array) {
    return getAny(array);
  }

  public Kernel get(int[][] array) {
    return getAny(array);
  }

  public Kernel get(int[][][] array) {
    return getAny(array);
  }

  public Kernel get(long[] array) {
    return getAny(array);
  }

  public Kernel get(long[][] array) {
    return getAny(array);
  }

  public Kernel get(long[][][] array) {
    return getAny(array);
  }

  public Kernel get(byte[] array) {
    return getAny(array);
  }

  public Kernel get(byte[][] array) {
    return getAny(array);
  }

  public Kernel get(byte[][][] array) {
    return getAny(array);
  }

  public Kernel get(char[] array) {
    return getAny(array);
  }

  public Kernel get(char[][] array) {
    return getAny(array);
  }

  public Kernel get(char[][][] array) {
    return getAny(array);
  }

  public Kernel get(boolean[] array) {
    return getAny(array);
  }

  public Kernel get(boolean[][] array) {
    return getAny(array);
  }

  public Kernel get(boolean[][][] array) {
    return getAny(array);
  }

  private synchronized Kernel putAny(Object array) {
    execution.copies.put(array);
    return this;
  }

  private synchronized Kernel getAny(Object array) {
    execution.copies.get(array);
    return this;
  }

  @Override
  public String toString() {
    return Reflection.getSimpleName(getClass()) + " in mode " + getExecutionMode();
  }
}
