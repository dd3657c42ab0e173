package io.kernelbind.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.KernelbindException;
import io.kernelbind.spark.GpuAddresses.Gpu;
import java.util.List;
import org.junit.jupiter.api.Test;

class GpuAddressesTest {
  private static final Gpu INTEGRATED = new Gpu(1, "Intel(R) Corporation", 0, false);
  private static final Gpu NVIDIA_1 = new Gpu(2, "NVIDIA Corporation", 1, true);
  private static final Gpu NVIDIA_0 = new Gpu(3, "NVIDIA Corporation", 0, true);
  private static final Gpu AMD = new Gpu(4, "Advanced Micro Devices, Inc.", 0, true);

  @Test
  void anAddressIsTheVendorsIndexAmongDiscreteGpus() {
    var gpus = new GpuAddresses(List.of(INTEGRATED, NVIDIA_1, NVIDIA_0), "");

    assertThat(gpus.deviceIndex("0")).isEqualTo(3);
    assertThat(gpus.deviceIndex("1")).isEqualTo(2);
    assertThat(new GpuAddresses(List.of(INTEGRATED), "").deviceIndex("0")).isEqualTo(1);
  }

  @Test
  void twoVendorsNeedTheSetting() {
    List<Gpu> all = List.of(INTEGRATED, NVIDIA_0, AMD);

    assertThatThrownBy(() -> new GpuAddresses(all, ""))
        .isInstanceOf(KernelbindException.class)
        .hasMessageContaining("spark.executor.resource.gpu.vendor");
    assertThat(new GpuAddresses(all, "nvidia.com").deviceIndex("0")).isEqualTo(3);
    assertThat(new GpuAddresses(all, "amd.com").deviceIndex("0")).isEqualTo(4);
    assertThat(new GpuAddresses(all, "gpu.intel.com").deviceIndex("0")).isEqualTo(1);
  }

  @Test
  void neverFallsBackOnAnotherTasksGpu() {
    var gpus = new GpuAddresses(List.of(INTEGRATED, NVIDIA_1), "");

    assertThatThrownBy(() -> gpus.deviceIndex("0"))
        .hasMessageContainingAll("GPU 0", "NVIDIA Corporation 1");
    assertThatThrownBy(() -> gpus.deviceIndex("MIG-5c89852c"))
        .hasMessageContaining("'MIG-5c89852c', which is not an index");
    assertThatThrownBy(() -> new GpuAddresses(List.of(), "").deviceIndex("0"))
        .hasMessageContainingAll("OpenCL driver", "GPUs here: none");
  }
}
