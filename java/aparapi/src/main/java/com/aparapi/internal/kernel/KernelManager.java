package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.Device.TYPE;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows which devices each class of kernels prefers, and how long it has run on them. A subclass
 * chooses other devices. Any thread may use it, and it keeps no class from being unloaded.
 */
@SuppressWarnings("NonApiType") // Aparapi's signatures have LinkedHashSet.
public class KernelManager {
  private static volatile @Nullable KernelManager current;

  static {
    if (Config.dumpProfilesOnExit) {
      Runtime.getRuntime().addShutdownHook(new Thread(KernelManager::printProfiles));
    }
  }

  /** All that it knows of one class. */
  private static final class Entry {
    final Class<? extends Kernel> type;
    final KernelPreferences preferences;
    final KernelProfile profile;
    @Nullable Kernel shared;

    Entry(KernelManager manager, Class<? extends Kernel> type) {
      this.type = type;
      this.preferences = new KernelPreferences(manager, type);
      this.profile = new KernelProfile(type);
    }
  }

  private final Set<Class<?>> classes =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final ClassValue<Entry> entries =
      new ClassValue<>() {
        @Override
        protected Entry computeValue(Class<?> type) {
          classes.add(type);
          return new Entry(KernelManager.this, type.asSubclass(Kernel.class));
        }
      };

  private volatile KernelPreferences defaults = new KernelPreferences(this, null);

  /** Calls {@link #setup}. */
  @SuppressWarnings("this-escape")
  protected KernelManager() {
    setup();
  }

  /** Makes the default preferences. */
  protected void setup() {
    defaults = createDefaultPreferences();
  }

  /** Returns the manager that all kernels ask. */
  public static KernelManager instance() {
    KernelManager known = current;
    return known != null ? known : makeFirst();
  }

  private static synchronized KernelManager makeFirst() {
    KernelManager known = current;
    known = known != null ? known : new KernelManager();
    current = known;
    return known;
  }

  /** Replaces the manager that all kernels ask. */
  public static synchronized void setKernelManager(KernelManager manager) {
    current = Objects.requireNonNull(manager, "manager");
  }

  /** Returns one kernel of a class for all callers, made by the constructor that takes nothing. */
  public static <T extends Kernel> T sharedKernelInstance(Class<T> type) {
    Entry entry = instance().entries.get(type);
    synchronized (entry) {
      try {
        if (entry.shared == null) {
          Constructor<T> constructor = type.getDeclaredConstructor();
          constructor.setAccessible(true);
          entry.shared = constructor.newInstance();
        }
        return type.cast(entry.shared);
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException("Cannot make a " + type.getName() + ": " + e, e);
      }
    }
  }

  /** Returns those of the kernel's class. */
  public KernelPreferences getPreferences(Kernel kernel) {
    return entries.get(kernel.getClass()).preferences;
  }

  /** Sets the devices that all the kernels of this one's class try, in order. */
  public void setPreferredDevices(Kernel kernel, LinkedHashSet<Device> devices) {
    getPreferences(kernel).devices = List.copyOf(devices);
  }

  /** Returns those of each class that has been given none. */
  public KernelPreferences getDefaultPreferences() {
    return defaults;
  }

  public void setDefaultPreferredDevices(LinkedHashSet<Device> devices) {
    getDefaultPreferences().devices = List.copyOf(devices);
  }

  /** Returns preferences for the {@linkplain #createDefaultPreferredDevices default devices}. */
  protected KernelPreferences createDefaultPreferences() {
    var preferences = new KernelPreferences(this, null);
    preferences.devices = List.copyOf(createDefaultPreferredDevices());
    return preferences;
  }

  /** Returns the devices of each {@linkplain #getPreferredDeviceTypes preferred kind} in turn. */
  protected LinkedHashSet<Device> createDefaultPreferredDevices() {
    var devices = new LinkedHashSet<Device>();
    getPreferredDeviceTypes().forEach(type -> devices.addAll(devicesOf(type)));
    return devices;
  }

  /** Returns the kind of Kernelbind's best device, the other OpenCL kinds, and plain Java. */
  protected List<TYPE> getPreferredDeviceTypes() {
    var types = new LinkedHashSet<TYPE>();
    if (!OpenCLDevice.listDevices(null).isEmpty()) {
      types.add(OpenCLDevice.of(io.kernelbind.Device.best()).getType());
    }
    types.addAll(List.of(TYPE.ACC, TYPE.GPU, TYPE.CPU, TYPE.ALT, TYPE.JTP));
    return new ArrayList<>(types);
  }

  /** Puts Kernelbind's best device first, and then those with more compute units. */
  protected Comparator<OpenCLDevice> getDefaultGPUComparator() {
    return bestFirst();
  }

  /** The same as {@link #getDefaultGPUComparator}. */
  protected Comparator<OpenCLDevice> getDefaultAcceleratorComparator() {
    return bestFirst();
  }

  private static Comparator<OpenCLDevice> bestFirst() {
    return Comparator.comparing(
            (OpenCLDevice it) -> !it.unwrap().equals(io.kernelbind.Device.best()))
        .thenComparing(OpenCLDevice::getMaxComputeUnits, Comparator.reverseOrder());
  }

  private List<? extends Device> devicesOf(TYPE type) {
    return switch (type) {
      case JTP -> List.of(JavaDevice.THREAD_POOL);
      case SEQ -> List.of(JavaDevice.SEQUENTIAL);
      case ALT -> List.of(JavaDevice.ALTERNATIVE_ALGORITHM);
      case GPU -> sorted(type, getDefaultGPUComparator());
      case ACC -> sorted(type, getDefaultAcceleratorComparator());
      case CPU, UNKNOWN -> sorted(type, bestFirst());
    };
  }

  private static List<OpenCLDevice> sorted(TYPE type, Comparator<OpenCLDevice> order) {
    List<OpenCLDevice> devices = OpenCLDevice.listDevices(type);
    devices.sort(order);
    return devices;
  }

  /** Returns the first of the default preferences, or null if they are empty. */
  public @Nullable Device bestDevice() {
    return getDefaultPreferences().getPreferredDevice(null);
  }

  /** Returns the best device of a kind, whether or not that is preferred, or null. */
  public @Nullable Device bestDevice(TYPE type) {
    List<? extends Device> devices = devicesOf(type);
    return devices.isEmpty() ? null : devices.get(0);
  }

  public KernelProfile getProfile(Class<? extends Kernel> type) {
    return entries.get(type).profile;
  }

  /** Writes the devices that each class has run on or failed on, and if asked its mean times. */
  public void reportDeviceUsage(StringBuilder text, boolean withTimes) {
    text.append("Devices by class of kernel");
    text.append(withTimes ? ", with mean times in milliseconds\n" : "\n");
    List<Entry> all;
    synchronized (classes) {
      all = classes.stream().map(entries::get).toList();
    }
    for (Entry entry :
        all.stream().sorted(Comparator.comparing(it -> it.type.getName())).toList()) {
      text.append("\n%s:\n".formatted(entry.type.getName()));
      text.append("  ran on [%s]".formatted(names(entry.profile.getDevices())));
      text.append(", failed on [%s]\n".formatted(names(entry.preferences.getFailedDevices())));
      if (withTimes) {
        text.append(KernelDeviceProfile.getTableHeader()).append('\n');
        entry
            .profile
            .getDeviceProfiles()
            .forEach(it -> text.append(it.getAverageAsTableRow()).append('\n'));
      }
    }
  }

  /** Writes the mean times of each class on each device. */
  public void reportProfilingSummary(StringBuilder text) {
    reportDeviceUsage(text, true);
  }

  private static String names(Collection<Device> devices) {
    return devices.stream().map(Device::getShortDescription).collect(Collectors.joining(", "));
  }

  private static void printProfiles() {
    var text = new StringBuilder();
    instance().reportProfilingSummary(text);
    System.out.println(text);
  }
}
