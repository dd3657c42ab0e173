package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongBiFunction;
import org.junit.jupiter.api.Test;

/** A {@code Parallel} outlives the code that it runs, as one in a server does. */
@Witnessed
class ParallelLifetimeTest {
  private static final String NO_SOFT_REFERENCES = "-XX:SoftRefLRUPolicyMSPerMB=0";

  /** A plug-in, which runs its own lambda over some other code. */
  public static class Plugin implements IntToLongFunction, ToLongBiFunction<Parallel, Object> {
    private static final int[] TABLE = {1, 2, 3};

    @Override
    public long applyAsLong(int i) {
      return TABLE[i];
    }

    @Override
    public long applyAsLong(Parallel parallel, Object other) {
      return release0000(parallel, new IntToLongFunction[] {this, (IntToLongFunction) other});
    }

    /** Each loader puts its own number into this name. */
    private static long release0000(Parallel parallel, IntToLongFunction[] both) {
      return parallel.sumLong(6, i -> both[i % 2].applyAsLong(i / 2));
    }
  }

  /** Defines a copy of {@link Plugin}, and shares all else. */
  static final class PluginLoader extends ClassLoader {
    private static final String FILE = Plugin.class.getName().replace('.', '/') + ".class";

    private final byte[] code;
    final ToLongBiFunction<Parallel, Object> plugin;

    @SuppressWarnings("unchecked")
    PluginLoader(int release) throws ReflectiveOperationException {
      super(Plugin.class.getClassLoader());
      try (InputStream in = getParent().getResourceAsStream(FILE)) {
        code =
            new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)
                .replace("release0000", "release%04d".formatted(release))
                .getBytes(StandardCharsets.ISO_8859_1);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Class<?> type = defineClass(Plugin.class.getName(), code, 0, code.length);
      plugin = (ToLongBiFunction<Parallel, Object>) type.getConstructor().newInstance();
    }

    @Override
    public InputStream getResourceAsStream(String name) {
      return name.equals(FILE) ? new ByteArrayInputStream(code) : super.getResourceAsStream(name);
    }
  }

  /** Runs a new plug-in's lambda, and drops the plug-in. */
  static WeakReference<ClassLoader> visit(Parallel parallel, int release) throws Exception {
    var loader = new PluginLoader(release);
    assertThat(loader.plugin.applyAsLong(parallel, loader.plugin)).isEqualTo(12);
    return new WeakReference<>(loader);
  }

  @Test
  void aLivingParallelKeepsNoLoader() {
    assertThat(Jvm.of(Visits.class).flags(NO_SOFT_REFERENCES).succeed()).isEmpty();
  }

  static class Visits {
    public static void main(String[] args) throws Exception {
      try (Parallel onDevice = Parallel.on(Device.best());
          Parallel onJvm = Parallel.onJvm()) {
        var stays = new PluginLoader(0);
        List<WeakReference<ClassLoader>> dropped = new ArrayList<>();
        for (Parallel parallel : List.of(onDevice, onJvm)) {
          dropped.add(visit(parallel, 0));
          dropped.add(meet(parallel, new Plugin()));
          dropped.add(meet(parallel, stays.plugin));
        }
        ClassLoaderTest.awaitCollection(dropped);
        assertThat(stays.plugin.applyAsLong(onDevice, stays.plugin)).isEqualTo(12);
      }
      Witness.assertClean();
    }

    /** Each runs the other's code. */
    static WeakReference<ClassLoader> meet(
        Parallel parallel, ToLongBiFunction<Parallel, Object> host) throws Exception {
      var guest = new PluginLoader(0);
      assertThat(host.applyAsLong(parallel, guest.plugin)).isEqualTo(12);
      assertThat(guest.plugin.applyAsLong(parallel, host)).isEqualTo(12);
      return new WeakReference<>(guest);
    }
  }

  @Test
  @FullOnly
  @InProcess("it measures this process")
  void memoryIsBoundedForAnyNumberOfLambdas() {
    System.out.print(Growth.quietJvm(Procession.class).flags(NO_SOFT_REFERENCES).succeed());
  }

  static class Procession {
    static int release;

    public static void main(String[] args) throws Exception {
      try (Parallel parallel = Parallel.on(Device.best())) {
        Growth.Round visits =
            steps -> {
              List<WeakReference<ClassLoader>> dropped = new ArrayList<>();
              for (int step = 0; step < steps; step++) {
                dropped.add(visit(parallel, release++));
              }
              ClassLoaderTest.awaitCollection(dropped);
            };
        visits.run(1100); // Fills the profile.
        Growth growth = Growth.over(1000, visits);
        growth.assertBelow(4096); // The JVM's own noise for a loader.
        assertThat(growth.heapBytes().perStep()).isLessThan(256);
        assertThat(parallel.profile().kernel("(others)")).isPresent();
        assertThat(parallel.profile().calls()).isEqualTo(release);
      }
      Witness.assertClean();
    }
  }
}
