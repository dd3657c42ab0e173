package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModuleTest {
  /** {@code jlink} takes any module but an automatic one. */
  @Test
  @FullOnly
  void theJarIsANamedModuleThatReachesItsKernels(@TempDir Path folder) throws Exception {
    String source =
        """
        import io.kernelbind.algorithms.Algorithms;

        class Main {
          public static void main(String[] arguments) {
            try (var algorithms = Algorithms.on(io.kernelbind.Device.best())) {
              var module = Algorithms.class.getModule().getDescriptor();
              long[] counts = algorithms.histogram(new byte[] {1, 1});
              System.out.println(module.name() + " " + module.isAutomatic() + " " + counts[1]);
            }
          }
        }
        """;
    String modules = jar(Device.class) + File.pathSeparator + jar(Algorithms.class);
    String output =
        Jvm.ofSource(Files.writeString(folder.resolve("Main.java"), source))
            .withoutWitness()
            .classPath(folder.toString())
            .flags("-p", modules, "--add-modules", "io.kernelbind.algorithms")
            .flags("--enable-native-access=io.kernelbind")
            .succeed();
    assertThat(output).contains("io.kernelbind.algorithms false 2");
  }

  private static Path jar(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
