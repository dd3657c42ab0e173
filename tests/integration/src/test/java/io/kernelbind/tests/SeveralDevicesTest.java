package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** One interface over two PoCL devices, which only a fresh JVM can have. */
@Witnessed
class SeveralDevicesTest {
  private static final Range ONE = Range.of(1);

  @Source(
      """
      kernel void add(global int *to, int amount) { to[get_global_id(0)] += amount; }
      kernel void copy(global const int *from, global int *to) { *to = *from; }
      kernel void await(global volatile int *gate) { while (*gate == 0) {} }
      """)
  interface Adder extends Binding {
    Adder add(Range range, int[] to, int amount);

    void add(Range range, DeviceArray<int[]> to, int amount);

    @Name("add")
    CompletableFuture<Void> addAsync(Range range, int[] to, int amount);

    void copy(Range range, DeviceArray<int[]> from, DeviceArray<int[]> to);

    CompletableFuture<Void> await(Range range, HostArray<int[]> gate);
  }

  @Test
  @InProcess("it counts the calls of one process")
  void twoDevicesShareTheWork() {
    assumeTrue(Witness.isPresent() && Drivers.isPocl(Device.best()), "needs PoCL");
    String driver = Device.best().name().startsWith("pthread") ? "pthread" : "cpu";

    // All of PoCL's devices share one pool of threads, of which the gate takes one.
    Jvm.of(TwoDevices.class)
        .environment("POCL_DEVICES", driver + " " + driver)
        .environment("POCL_MAX_PTHREAD_COUNT", 4)
        .environment("POCL_CPU_MAX_CU_COUNT", 4)
        .succeed();
  }

  @Test
  void anEmptyListIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Device.bind(List.of(), Adder.class));
  }

  static final class TwoDevices {
    private static final List<Device> BOTH = Device.all().stream().filter(Drivers::isPocl).toList();

    public static void main(String[] args) throws InterruptedException {
      assertThat(BOTH).hasSize(2).doesNotHaveDuplicates();
      try (Adder adder = Device.bind(BOTH, Adder.class)) {
        threadsGetRightResultsFromBoth(adder);
        aCallAvoidsTheBusyDevice(adder, BOTH.get(0), BOTH.get(1));
        aCallAvoidsTheBusyDevice(adder, BOTH.get(1), BOTH.get(0));
        oneThreadsCallsKeepTheirOrder(adder);
        aDeviceArrayChoosesItsDevice(adder);
        aBatchStaysOnItsDevice(adder);
        adder.dispose();
        assertThatIllegalStateException().isThrownBy(() -> adder.add(ONE, new int[1], 1));
      }
      Witness.assertClean();

      Witness.set("fail=2," + Witness.OUT_OF_HOST_MEMORY + ",onward,clCreateContext");
      assertThatThrownBy(() -> Device.bind(BOTH, Adder.class))
          .isInstanceOf(KernelbindException.class);
      Witness.set("clear");
      Witness.assertClean();
    }

    static void threadsGetRightResultsFromBoth(Adder adder) throws InterruptedException {
      Threads.run(
          8,
          number -> {
            int[] sums = new int[1000];
            for (int i = 0; i < 50; i++) {
              adder.add(Range.of(sums.length), sums, number).add(Range.of(sums.length), sums, 1);
            }
            assertThat(sums).containsOnly(50 * (number + 1));
          });
      assertThat(adder.profile().calls()).isEqualTo(800);
      assertThat(adder.profile().callsByDevice()).containsOnlyKeys(BOTH).doesNotContainValue(0L);
    }

    static void aCallAvoidsTheBusyDevice(Adder adder, Device busy, Device idle)
        throws InterruptedException {
      try (HostArray<int[]> gate = busy.allocateHost(int[].class, 1)) {
        ByteBuffer latch = gate.bytes();
        CompletableFuture<Void> waiting = adder.await(ONE, gate);
        Map<Device, Long> before = adder.profile().callsByDevice();
        try {
          Threads.run(
              1,
              number -> {
                for (int i = 0; i < 10; i++) {
                  adder.add(ONE, new int[1], 1);
                }
              });
          assertThat(adder.profile().callsByDevice()).containsEntry(idle, before.get(idle) + 10);
        } finally {
          latch.putInt(0, 1);
          waiting.join();
        }
      }
    }

    static void oneThreadsCallsKeepTheirOrder(Adder adder) {
      int[] sum = new int[1];
      var calls = new ArrayList<CompletableFuture<Void>>();
      for (int i = 0; i < 100; i++) {
        calls.add(adder.addAsync(ONE, sum, 1));
      }
      calls.forEach(CompletableFuture::join);
      assertThat(sum).containsExactly(100);
    }

    static void aDeviceArrayChoosesItsDevice(Adder adder) {
      try (DeviceArray<int[]> first = BOTH.get(0).allocate(int[].class, 1);
          DeviceArray<int[]> second = BOTH.get(1).allocate(int[].class, 1)) {
        for (int i = 0; i < 4; i++) {
          adder.add(ONE, first, 1);
          adder.add(ONE, second, 2);
          adder.add(ONE, second, 3);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> adder.copy(ONE, first, second));
        assertThat(first.read()).containsExactly(4);
        assertThat(second.read()).containsExactly(20);
      }
    }

    static void aBatchStaysOnItsDevice(Adder adder) {
      for (Device device : BOTH) {
        long before = adder.profile().callsByDevice().get(device);
        int[] sum = new int[1];
        device.batch(() -> adder.add(ONE, sum, 1).add(ONE, sum, 2).add(ONE, sum, 3));
        assertThat(sum).containsExactly(6);
        assertThat(adder.profile().callsByDevice()).containsEntry(device, before + 3);
      }
    }
  }
}
