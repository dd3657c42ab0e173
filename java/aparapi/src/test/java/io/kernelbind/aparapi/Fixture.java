package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Disposes of a test's bindings, and keeps what was logged instead of printing it. */
@Witnessed
abstract class Fixture {
  private static final Logger LOGGER = Logger.getLogger("io.kernelbind");

  final OpenCLDevice device = (OpenCLDevice) Device.best();
  final List<String> warnings = new CopyOnWriteArrayList<>();

  private final List<OpenCL<?>> bindings = new CopyOnWriteArrayList<>();
  private final Handler handler =
      new Handler() {
        @Override
        public void publish(LogRecord record) {
          if (record.getLoggerName().equals("io.kernelbind.aparapi")) {
            warnings.add(record.getMessage());
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  <T extends OpenCL<T>> T bind(Class<T> type) {
    return kept(device.bind(type));
  }

  <T extends OpenCL<T>> T kept(T binding) {
    bindings.add(binding);
    return binding;
  }

  /** Fails if the kernel has fallen back on plain Java. */
  void onDevice(Kernel kernel, Range range) {
    kernel.execute(range);
    assertThat(warnings).isEmpty();
    assertThat(kernel.isRunningCL()).isTrue();
  }

  @BeforeEach
  void listen() {
    LOGGER.addHandler(handler);
    LOGGER.setUseParentHandlers(false);
  }

  @AfterEach
  void disposeAll() {
    bindings.forEach(OpenCL::dispose);
    Kernel.invalidateCaches();
    LOGGER.removeHandler(handler);
    LOGGER.setUseParentHandlers(true);
  }
}
