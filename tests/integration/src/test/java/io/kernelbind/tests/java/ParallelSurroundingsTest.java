package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Atomics;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.Kept;
import io.kernelbind.Parallel;
import io.kernelbind.Range;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lambdas with no driver, on many threads, in a helper process, and from odd loaders. */
@Witnessed
class ParallelSurroundingsTest {
  record Span(int low, int high) {}

  /** Uses each of its methods. */
  static void exercise(Parallel parallel, int scale) {
    int[] x = new int[8];
    int[] total = new int[1];
    try (Kept kept = parallel.keep(x)) {
      parallel.batch(() -> parallel.forEach(8, i -> x[i] = scale * i));
      parallel.forEach(
          Range.of(8).local(4),
          () -> {
            int[] tile = Item.local(int[].class, 4);
            tile[Item.localId(0)] = x[Item.globalId(0)];
            Item.barrier();
            Atomics.add(total, 0, tile[3 - Item.localId(0)]);
          });
      kept.download();
    }
    assertThat(total[0]).isEqualTo(28 * scale);
    assertThat(
            parallel.reduce(
                8,
                new Span(0, 0),
                i -> new Span(-x[i], x[i]),
                (a, b) -> new Span(Math.min(a.low, b.low), Math.max(a.high, b.high))))
        .isEqualTo(new Span(-7 * scale, 7 * scale));
    assertThatThrownBy(() -> parallel.fastMath().sum(9, i -> x[i]))
        .isInstanceOf(ArrayIndexOutOfBoundsException.class)
        // The JVM drops the message where its own hot code keeps failing.
        .matches(
            it ->
                parallel.device().isEmpty()
                    || it.getMessage().startsWith("Index 8 out of bounds for length 8"));
  }

  @Test
  void onTheJvmNoNativeLibraryIsLoaded() {
    assertThat(Jvm.of(OnJvm.class).flags("-Xlog:class+load").succeed())
        .contains("io.kernelbind.Parallel ")
        .doesNotContain("io.kernelbind.internal.jni.Native");
  }

  static class OnJvm {
    public static void main(String[] args) {
      try (Parallel parallel = Parallel.onJvm()) {
        exercise(parallel, 3);
        assertThat(parallel.profile().toString()).isNotEmpty();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void withNoDriverTheBestIsTheJvm(@TempDir Path noVendors) {
    Jvm jvm =
        Jvm.of(Best.class)
            .withoutWitness()
            .environment("OCL_ICD_VENDORS", noVendors)
            .environment("OCL_ICD_FILENAMES", null);
    assertThat(jvm.succeed()).containsOnlyOnce("runs on the JVM: there is no OpenCL device");
  }

  @Test
  void withNoNativeLibraryTheBestIsTheJvm() {
    assertThat(Jvm.of(Best.class).property("os.arch", "m68k").succeed())
        .containsOnlyOnce("Parallel runs on the JVM: ")
        .contains("m68k");
  }

  static class Best {
    public static void main(String[] args) {
      for (int scale = 1; scale <= 2; scale++) {
        try (Parallel parallel = Parallel.best()) {
          assertThat(parallel.device()).isEmpty();
          exercise(parallel, scale);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void manyThreadsShareOneFromItsFirstCall(boolean onJvm) throws InterruptedException {
    try (Parallel parallel = onJvm ? Parallel.onJvm() : Parallel.on(Device.best())) {
      Threads.run(
          8,
          number -> {
            for (int round = 0; round < 10; round++) {
              exercise(parallel, 10 * number + round);
            }
          });
    }
  }

  @Test
  void anIsolatedDeviceRunsLambdas() {
    Device device = Device.best().isolated(Duration.ofSeconds(60));
    try (Parallel parallel = Parallel.on(device)) {
      exercise(parallel, 5);
    } finally {
      device.trim();
    }
  }

  @Test
  void hintsNameOnlyArraysThatTheUserCanKeep() {
    double[] scales = new double[256];
    try (Parallel parallel = Parallel.on(Device.best())) {
      for (int call = 0; call < 10; call++) {
        parallel.sum(256, i -> scales[i] * new SplittableRandom(i).nextGaussian());
      }
      assertThat(parallel.profile().hints())
          .singleElement()
          .asString()
          .contains("'scales'", "keep(array)", "batch");
    }
  }

  public static class Squares implements IntToLongFunction, Supplier<IntToLongFunction> {
    @Override
    public long applyAsLong(int i) {
      return (long) i * i;
    }

    @Override
    public IntToLongFunction get() {
      return i -> 2L * i;
    }
  }

  /** Defines a class, and has no resources. */
  private static final class Secretive extends ClassLoader {
    Secretive() {
      super(null);
    }

    Class<?> define(byte[] code) {
      return defineClass(null, code, 0, code.length);
    }
  }

  @Test
  void aClassWhoseBytesCannotBeHadIsRefusedSayingSo()
      throws IOException, ReflectiveOperationException {
    byte[] code;
    try (InputStream in =
        getClass().getResourceAsStream("ParallelSurroundingsTest$Squares.class")) {
      code = in.readAllBytes();
    }
    Object secret = new Secretive().define(code).getConstructor().newInstance();
    Class<?> hidden = MethodHandles.lookup().defineHiddenClass(code, true).lookupClass();
    Class<?>[] proxied = {IntToLongFunction.class};
    try (Parallel parallel = Parallel.on(Device.best())) {
      for (Object function :
          List.of(
              secret,
              ((Supplier<?>) secret).get(),
              hidden.getConstructor().newInstance(),
              Proxy.newProxyInstance(null, proxied, (proxy, method, arguments) -> 1L))) {
        assertThatThrownBy(() -> parallel.sumLong(3, (IntToLongFunction) function))
            .isInstanceOf(BuildException.class)
            .hasMessageFindingMatch("the bytes of \\S+(Squares|Proxy)\\S* cannot be had. Load it");
      }
    }
  }
}
