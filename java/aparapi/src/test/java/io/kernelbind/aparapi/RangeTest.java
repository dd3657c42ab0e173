package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import io.kernelbind.testing.Jvm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RangeTest extends Fixture {
  @Test
  void derivesTheLargestGroupWithTheSmallestSum() {
    assertThat(Jvm.of(Derived.class).flags("-XX:ActiveProcessorCount=2").succeed().lines())
        .containsExactly(
            "global:1000 local:(derived)250",
            "global:257 local:(derived)1",
            "2D(global:1920x1080 local:(derived)32x8)",
            "2D(global:20x20 local:(derived)10x20)",
            "3D(global:8x8x12000 local:(derived)4x8x8)");
  }

  @Test
  void allowsSixteenItemsForEachCore() {
    assertThat(Jvm.of(Derived.class).flags("-XX:ActiveProcessorCount=32").succeed())
        .startsWith("global:1000 local:(derived)500");
  }

  static final class Derived {
    public static void main(String[] args) {
      Stream.of(
              Range.create(1000),
              Range.create(257),
              Range.create2D(1920, 1080),
              Range.create2D(20, 20),
              Range.create3D(8, 8, 12000))
          .forEach(System.out::println);
    }
  }

  @Test
  void derivesWithinTheLimitOfItsDevice() {
    int limit = Math.min(device.getMaxWorkGroupSize(), device.getMaxWorkItemSize()[0]);
    Range range = device.createRange(4 * limit);
    assertThat(range.getLocalSize(0)).isEqualTo(limit);
    assertThat(range.getNumGroups(0)).isEqualTo(4);
    assertThat(range.getDevice()).isEqualTo(device);
  }

  @Test
  void everyDerivedShapeUpTo64CubedIsValid() {
    List<Range> invalid = new ArrayList<>();
    for (int i = 0; i < 64 * 64 * 64; i++) {
      Range range = Range.create3D(1 + i % 64, 1 + i / 64 % 64, 1 + i / 4096);
      long groups = (long) range.getNumGroups(0) * range.getNumGroups(1) * range.getNumGroups(2);
      long items = (long) range.getGlobalSize(0) * range.getGlobalSize(1) * range.getGlobalSize(2);
      if (!range.isValid()
          || range.getWorkGroupSize() > Range.MAX_GROUP_SIZE
          || groups * range.getWorkGroupSize() != items) {
        invalid.add(range);
      }
    }
    assertThat(invalid).isEmpty();
  }

  @Test
  void kernelsGetTheLocalSizeThatTheRangeReports() {
    Basics basics = bind(Basics.class);
    Range changed = Range.create2D(8, 8);
    changed.setGlobalSize_1(6);
    changed.setLocalSize_1(3);
    for (Range range : List.of(Range.create(1000), Range.create3D(6, 10, 14), changed)) {
      int[] sizes = new int[3];
      basics.shape(range, sizes);
      assertThat(sizes)
          .containsExactly(range.getLocalSize_0(), range.getLocalSize_1(), range.getLocalSize_2());
    }
  }

  @Test
  void aDerivedSizeYieldsToTheOneThatAKernelRequires() {
    int[] sizes = new int[16];
    bind(Basics.class).fours(Range.create(16), sizes);
    assertThat(sizes).containsOnly(4);
  }

  @Test
  void anEmptyRangeDoesNothing() {
    int[] sizes = {5, 5, 5};
    Basics basics = bind(Basics.class);
    basics.shape(Range.create(0), sizes);
    basics.shape(Range.create(0, 0), sizes);
    basics.shape(Range.create3D(8, 8, 0), sizes);
    assertThat(sizes).containsOnly(5);
  }

  @Test
  void refusesALocalSizeThatDoesNotDivide() {
    Basics basics = bind(Basics.class);
    Range range = Range.create(10, 4);
    assertThat(range.isValid()).isFalse();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> basics.fill(range, new int[10], 1))
        .withMessageContainingAll("10", "4");
    assertThat(basics.filled(2, 7)).containsExactly(7, 7);
  }

  @Test
  void refusesNegativeSizesAndNoRange() {
    Basics basics = bind(Basics.class);
    for (Range range : Arrays.asList(Range.create(-1), Range.create(4, 0), null)) {
      assertThatIllegalArgumentException().isThrownBy(() -> basics.fill(range, new int[4], 1));
    }
  }

  @Test
  void runsAnInvalidRangeIfTheDeviceCan() {
    assertThat(Jvm.of(Oversized.class).flags("-XX:ActiveProcessorCount=2").succeed())
        .contains("valid: false, local size: 512");
  }

  static final class Oversized {
    public static void main(String[] args) {
      Range range = Range.create(1024, 512);
      int[] sizes = new int[3];
      Basics basics = ((OpenCLDevice) Device.best()).bind(Basics.class);
      basics.shape(range, sizes);
      basics.dispose();
      System.out.println("valid: " + range.isValid() + ", local size: " + sizes[0]);
    }
  }
}
