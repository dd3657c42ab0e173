package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Gives each test a binding, and disposes of what the test makes. Each runs twice: as the device
 * prefers, and staged, where even a CPU keeps its memory apart from the host's as a GPU does.
 */
@Witnessed
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ParameterizedClass(name = "transfer={0}")
@ValueSource(strings = {"", "staged"})
abstract class WithSums {
  @org.junit.jupiter.params.Parameter String way;

  final Device device = Device.best();
  Sums sums;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  @BeforeEach
  void bind() {
    System.setProperty("kernelbind.transfer", way);
    sums = own(device.bind(Sums.class));
  }

  @AfterEach
  void disposeOfAll() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  <T extends AutoCloseable> T own(T thing) {
    owned.push(thing);
    return thing;
  }

  DeviceArray<int[]> onDevice(int... values) {
    DeviceArray<int[]> array = own(device.allocate(int[].class, values.length));
    array.write(values);
    return array;
  }

  HostArray<int[]> onHost(int... values) {
    HostArray<int[]> array = own(device.allocateHost(int[].class, values.length));
    array.write(values);
    return array;
  }

  /** The number of ints between places at which a slice may start. */
  int step() {
    return device.alignment() / Integer.BYTES;
  }

  static IntBuffer direct(int... values) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(Integer.BYTES * values.length);
    return bytes.order(ByteOrder.nativeOrder()).asIntBuffer().put(0, values);
  }

  static int[] contents(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.duplicate().clear().get(values);
    return values;
  }

  static int[] count(int from, int length) {
    return IntStream.range(from, from + length).toArray();
  }

  /** Waits for the work, which runs on another thread. */
  static void elsewhere(Runnable work) {
    CompletableFuture.runAsync(work, Meanwhile::startDaemon).join();
  }

  static void assertRefused(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }

  static void assertDisposed(ThrowingCallable call) {
    assertThatIllegalStateException().isThrownBy(call).withMessageContaining("disposed");
  }
}
