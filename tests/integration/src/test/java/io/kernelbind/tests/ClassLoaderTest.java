package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Class loaders that hold Kernelbind come and go, as in Tomcat or the Gradle daemon. */
@Witnessed
class ClassLoaderTest {
  /** The JDK's own caches hold a loader softly, which would only make the tests wait. */
  private static final String NO_SOFT_REFERENCES = "-XX:SoftRefLRUPolicyMSPerMB=0";

  /** Uses each part of the library that starts a thread or keeps state. */
  public static class Guest implements IntSupplier {
    @Override
    public int getAsInt() {
      Device device = Device.best();
      try (Everyday kernels = Everyday.bind();
          DeviceArray<int[]> array = device.allocate(int[].class, 1)) {
        int[] three = new int[1];
        kernels.addAsync(Everyday.over(1), new int[] {1}, three, 1, 2).join();
        array.write(three);
        device.batch(() -> kernels.square(Everyday.ONE, array));
        return array.read()[0];
      }
    }
  }

  public static class ForgetfulGuest implements IntSupplier {
    @Override
    public int getAsInt() {
      return Everyday.bind().squareOf(3);
    }
  }

  static List<Jdk> jdks() {
    return Scale.jdks(Jdk.newest());
  }

  @ParameterizedTest
  @MethodSource("jdks")
  void twoLoadersWorkSideBySideAndAreCollected(Jdk jdk) {
    assertThat(Jvm.of(SideBySide.class).on(jdk).flags(NO_SOFT_REFERENCES).witness("").succeed())
        .isEmpty();
  }

  static class SideBySide {
    static final Logger LOG = Logger.getLogger("io.kernelbind");

    public static void main(String[] args) throws Exception {
      LOG.setLevel(Level.OFF);
      List<URLClassLoader> loaders = new ArrayList<>(List.of(newLoader(), newLoader()));
      assertThat(run(loaders.get(0), Guest.class)).isEqualTo(9);
      assertThat(run(loaders.get(1), Guest.class)).isEqualTo(9);
      assertThat(run(loaders.get(0), ForgetfulGuest.class)).isEqualTo(9);

      // The first loader brought the copy of the library that serves both.
      awaitCollection(List.of(drop(loaders.remove(0))));
      assertThat(run(loaders.get(0), Guest.class)).isEqualTo(9);
      awaitCollection(List.of(drop(loaders.remove(0))));

      SignalsTest.divideInJava();
      try (Everyday kernels = Everyday.bind()) {
        SignalsTest.divideInKernel(kernels);
      }
      Witness.assertClean();
    }
  }

  @Test
  @InProcess("each loader's helper would linger for some seconds")
  @FullOnly
  void loadersComeAndGoWithNoGrowth() {
    System.out.print(Growth.quietJvm(Procession.class).flags(NO_SOFT_REFERENCES).succeed());
  }

  static class Procession {
    public static void main(String[] args) throws Exception {
      visit(1);
      long files = entries("/proc/self/fd").size();
      // Each round waits for idle threads to end, and bytes take many rounds to measure.
      if (Scale.isFull()) {
        Growth.over(200, Procession::visit).assertBelow(4096);
      } else {
        visit(3);
      }

      assertThat(entries("/proc/self/fd")).hasSizeLessThanOrEqualTo((int) files);
      Device.best().trim();
      Await.collectingUntil("our threads have ended", () -> ourThreads().isEmpty());
      Witness.assertClean();
    }

    static void visit(int guests) throws Exception {
      List<WeakReference<ClassLoader>> dropped = new ArrayList<>();
      for (int i = 0; i < guests; i++) {
        dropped.add(visit());
      }
      awaitCollection(dropped);
      Await.collectingUntil("one copy of the library is left", () -> mappedCopies() == 1);
    }

    static WeakReference<ClassLoader> visit() throws Exception {
      URLClassLoader loader = newLoader();
      assertThat(run(loader, Guest.class)).isEqualTo(9);
      return drop(loader);
    }

    static long mappedCopies() {
      try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
        return maps.filter(it -> it.contains("libkernelbind.so") && it.contains(" r-xp ")).count();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Native threads as well as Java's. */
    static List<String> ourThreads() {
      List<String> names = new ArrayList<>();
      for (File thread : entries("/proc/self/task")) {
        try {
          names.add(Files.readString(thread.toPath().resolve("comm")));
        } catch (IOException e) {
          // It has just ended.
        }
      }
      return names.stream()
          .filter(name -> name.matches("(?s)(kernelbind|Cleaner-[1-9]).*"))
          .toList();
    }

    static List<File> entries(String folder) {
      return List.of(new File(folder).listFiles());
    }
  }

  @Test
  @InProcess("a helper registers no Java array")
  void eachLoadersArraysAreRegisteredApart() {
    assumeTrue(Drivers.isPoclOrNvidia(Device.best()));
    Jvm jvm = Jvm.of(Registering.class).uncheckedJni().flags("-XX:+UseG1GC", "-Xms256m");
    jvm.witness("gpu").property("kernelbind.transfer", "registered").succeed();
  }

  static class Registering {
    public static void main(String[] args) throws Exception {
      List<ClassLoader> loaders = List.of(newLoader(), newLoader());
      for (int round = 0; ; round++) {
        assertThat(round).as("rounds without both arrays registered").isLessThan(200);
        run(loaders.get(0), ReusingGuest.class);
        if (run(loaders.get(1), ReusingGuest.class) == 2) {
          return;
        }
        Thread.sleep(5);
      }
    }
  }

  /** Uploads its loader's one array, and returns how many the device has registered. */
  public static class ReusingGuest implements IntSupplier {
    static final int[] REUSED = new int[1 << 18];
    static final DeviceArray<int[]> TARGET = Device.best().allocate(int[].class, REUSED.length);

    @Override
    public int getAsInt() {
      TARGET.write(REUSED);
      return (int) Device.best().usage().objects(io.kernelbind.Usage.Kind.PINNED_ARRAY);
    }
  }

  /** A loader of Kernelbind and of these tests, which shares only the JDK. */
  static URLClassLoader newLoader() {
    URL[] path =
        Stream.of(Device.class, Guest.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    return new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
  }

  /** Containers make the guest's loader the thread's, and a new thread would inherit it. */
  static int run(ClassLoader loader, Class<? extends IntSupplier> guest) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      Object instance = loader.loadClass(guest.getName()).getConstructor().newInstance();
      return ((IntSupplier) instance).getAsInt();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  static WeakReference<ClassLoader> drop(URLClassLoader loader) throws IOException {
    loader.close();
    return new WeakReference<>(loader);
  }

  static void awaitCollection(List<WeakReference<ClassLoader>> loaders) {
    Await.collectingUntil(
        "the loaders are collected", () -> loaders.stream().allMatch(it -> it.refersTo(null)));
  }
}
