package io.kernelbind.internal.telemetry;

import io.kernelbind.KernelbindMXBean;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.lifetime.Resource;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the MXBean registered while the library is in use. It needs the module {@code
 * java.management}.
 *
 * <p>A registration holds our class loader, so it ends once nothing has been open for a while. A
 * daemon thread, which ends with it, does the work: callers only set a flag, however often they
 * bind and dispose. The thread waits for someone else to start an MBean server, which is slow and
 * fixes the JVM's choice of log manager.
 */
final class Monitor {
  private static final String NAME = "io.kernelbind:type=Kernelbind";
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int IDLE_TICKS = 8;

  private final KernelbindMXBean bean = new Bean();
  private int idleTicks;
  private boolean watching;

  /** Makes a new thread wait until the one that is ending has given up the name. */
  private final Object registration = new Object();

  /** Linked now, since our class loader may be closed by the time it runs. */
  private final Runnable lastly = RecordCaches::displace;

  /** Says that a binding, an array or an image has been made. */
  synchronized void opened() {
    idleTicks = 0;
    if (!watching) {
      try {
        Daemons.thread("kernelbind-jmx", this::watch).start();
        watching = true;
      } catch (OutOfMemoryError noMoreThreads) {
        // The caller's work does not depend on the bean. The next opening tries again.
      }
    }
  }

  private void watch() {
    synchronized (registration) {
      try {
        ObjectName name = null;
        do {
          if (name == null) {
            name = registerIfServed();
          }
          long unused = bean.getRestarts(); // Reading passes new ones on to Flight Recorder.
          Thread.interrupted();
          LockSupport.parkNanos(TICK_NANOS);
        } while (isWanted());
        if (name != null) {
          ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        }
      } catch (JMException | RuntimeException e) {
        System.getLogger("io.kernelbind").log(Level.DEBUG, "The MXBean is not available", e);
      }
    }
    lastly.run();
  }

  private synchronized boolean isWanted() {
    idleTicks = Resource.anyOpen() ? 0 : idleTicks + 1;
    watching = idleTicks < IDLE_TICKS;
    return watching;
  }

  private @Nullable ObjectName registerIfServed() throws JMException {
    try {
      return MBeanServerFactory.findMBeanServer(null).isEmpty() ? null : register();
    } catch (OutOfMemoryError tryAgainAtTheNextTick) {
      return null;
    }
  }

  private ObjectName register() throws JMException {
    for (int instance = 1; ; instance++) {
      var candidate = new ObjectName(instance == 1 ? NAME : NAME + ",instance=" + instance);
      try {
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, candidate);
        return candidate;
      } catch (InstanceAlreadyExistsException e) {
        // Another class loader has this name.
      }
    }
  }
}
