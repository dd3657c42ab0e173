package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary work that uses up a stack or the memory maps inside a CPU driver. */
@EnabledOnOs(OS.LINUX)
class DriverLimitsTest {
  @Test
  void largePrivateArraysAndDeepSourceOverflowNoStack() {
    // llvmpipe crashes past 80 levels, whatever its stack.
    Jvm.of(Stacks.class, Scale.isOnRusticl() ? 70 : 800).succeed();
  }

  static class Stacks {
    public static void main(String[] args) throws Exception {
      largePrivateArrays();
      int arms = Integer.parseInt(args[0]);
      var deep = new FutureTask<>(() -> Programs.answer(Program.of(elseIfs(arms))));
      new Thread(null, deep, "small stack", 256 << 10).start();
      assertThat(deep.get()).isEqualTo(arms - 1);
    }

    static void largePrivateArrays() {
      String source =
          """
          kernel void table(global int* x) {
            int cells[81 * 81], n = x[get_global_id(0)];
            for (int i = 0; i <= n; i++)
              for (int j = 0; j <= n; j++)
                cells[81 * i + j] =
                    i * j == 0 ? 0 : 1 + min(cells[81 * i + j - 81], cells[81 * i + j - 1]);
            x[get_global_id(0)] = -cells[81 * n + n];
          }
          """;
      try (Kernels kernels = Device.best().load(Program.of(source))) {
        int[] x = new int[1000];
        Arrays.fill(x, 20);
        kernels.kernel("table").call(Range.of(x.length), (Object) x);
        assertThat(x).containsOnly(-20);
      }
    }

    /** The comment keeps the driver from finding it in its cache. */
    static String elseIfs(int arms) {
      var source = new StringBuilder("kernel void answer(global int* x) {\n");
      source.append("int v = x[0] + ").append(arms - 1).append(";\n");
      source.append("long unused = ").append(System.nanoTime()).append("L;\n");
      for (int arm = 0; arm < arms; arm++) {
        source.append("if (v == %d) x[0] = %d; else\n".formatted(arm, arm));
      }
      return source + "x[0] = -1; }";
    }
  }

  @Test
  @InProcess("it uses up the maps of its own process")
  void rangesOfEverySizeTakeFewMapsAndRunningOutIsAnException(@TempDir Path folder) {
    assumeTrue(Drivers.isPocl(Device.best()));
    Jvm.of(Maps.class, folder).succeed();
  }

  static class Maps {
    static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws IOException {
      Program program = Program.of("kernel void count(global int* x) { atomic_inc(x); }");
      try (Kernels kernels = Device.best().load(program)) {
        Kernel count = kernels.kernel("count");
        call(count, Range.of(1), 1);
        int before = maps();
        var random = new Random(1);
        int sizes = Scale.of(150, 2000);
        for (int size = 0; size < sizes; size++) {
          int width = 101 + Scale.of(2, 1) * random.nextInt(100);
          int height = 101 + Scale.of(2, 1) * random.nextInt(100);
          call(count, Range.of(width, height), width * height);
        }
        assertThat(maps() - before).as("maps for %d sizes", sizes).isLessThan(sizes);

        if (useUpMaps(Path.of(args[0]), 150)) {
          assertThatThrownBy(() -> call(count, Range.of(59).local(59), 59))
              .isInstanceOf(DeviceException.class)
              .hasMessageContainingAll("memory maps", "vm.max_map_count");
          call(count, Range.of(1), 1);
        }
      }
    }

    static void call(Kernel count, Range range, int items) {
      int[] counted = {0};
      count.call(range, (Object) counted);
      assertThat(counted).containsExactly(items);
    }

    static int maps() throws IOException {
      return Files.readAllLines(Path.of("/proc/self/maps")).size();
    }

    /** Returns false where the system allows too many to use up. */
    static boolean useUpMaps(Path folder, int left) throws IOException {
      int most = Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
      if (most > 2_000_000) {
        return false;
      }
      try (FileChannel file = FileChannel.open(Files.write(folder.resolve("page"), new byte[1]))) {
        for (int maps = most - maps() - left; maps > 0; maps--) {
          KEPT.add(file.map(FileChannel.MapMode.READ_ONLY, 0, 1));
        }
      }
      // The library counts the maps once a second at most.
      java.util.concurrent.locks.LockSupport.parkNanos(1_100_000_000);
      return true;
    }
  }
}
