package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.opencl.OpenCLPlatform;
import io.kernelbind.testing.Jvm;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class DevicesTest extends Fixture {
  @Test
  void aDeviceDescribesItselfAsTheCoreDoes() {
    io.kernelbind.Device core = io.kernelbind.Device.best();
    assertThat(device).isEqualTo(OpenCLDevice.of(core));
    assertThat(device.getName()).isEqualTo(core.name());
    assertThat(device.getMaxComputeUnits()).isEqualTo(core.computeUnits());
    assertThat(device.getGlobalMemSize()).isEqualTo(core.globalMemory());
    assertThat(device.getLocalMemSize()).isEqualTo(core.localMemory());
    assertThat(device.getMaxMemAllocSize()).isEqualTo(core.maxAllocation());
    assertThat(device.getMaxWorkItemSize()).hasSize(device.getMaxWorkItemDimensions());
    assertThat(device.getShortDescription()).endsWith("<" + device.getType() + ">");
    OpenCLPlatform platform = device.getOpenCLPlatform();
    assertThat(List.of(platform.getName(), platform.getVendor(), platform.getVersion()))
        .containsExactly(core.platform(), core.platformVendor(), core.platformVersion());
  }

  @Test
  void devicesAreListedByKind() {
    assertThat(OpenCLDevice.listDevices(null)).hasSameSizeAs(io.kernelbind.Device.all());
    assertThat(OpenCLDevice.listDevices(device.getType())).contains(device);
    assertThat(Device.first(device.getType()).getType()).isEqualTo(device.getType());
    assertThat(Device.first(Device.TYPE.JTP)).isNull();
    assertThat(OpenCLDevice.select(any -> null)).isNull();
  }

  @Test
  void aConfiguratorChangesTheDevicesThatAreFoundAfterwards() {
    OpenCLDevice.setConfigurator(
        found -> {
          found.setMaxWorkGroupSize(8);
          found.configure();
        });
    try {
      OpenCLDevice found =
          OpenCLPlatform.getUncachedOpenCLPlatforms().get(0).getOpenCLDevices().get(0);
      assertThat(found.createRange(64).getWorkGroupSize()).isEqualTo(8);
      assertThat(device.createRange(64).getWorkGroupSize()).isEqualTo(64);
    } finally {
      OpenCLDevice.setConfigurator(null);
    }
  }

  @Test
  void withNoDeviceAKernelRunsOnJavasThreads() {
    assertThat(Jvm.of(Choices.class).witness("no_platforms").succeed())
        .contains("[Java Thread Pool, null, null, null, Java Thread Pool, []]", "[0, 1, 4] false");
  }

  static final class Choices {
    public static void main(String[] args) {
      System.out.println(
          Arrays.asList(
              Device.best(),
              Device.bestGPU(),
              Device.firstGPU(),
              Device.firstCPU(),
              KernelManager.instance().bestDevice(),
              new OpenCLPlatform().getOpenCLPlatforms()));
      var kernel = new Squares(3);
      kernel.execute(3);
      System.out.println(Arrays.toString(kernel.out) + " " + kernel.isRunningCL());
    }
  }
}
