package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** How the native library is loaded on Windows, where a loaded file cannot be deleted. */
@EnabledOnOs(OS.WINDOWS)
class WindowsTest {
  @TempDir Path folder;

  @Test
  void copiesOfTheLibraryDoNotPileUp() throws IOException {
    for (int i = 0; i < 5; i++) {
      assertThat(Jvm.of(Squaring.class).property("kernelbind.tmpdir", folder).succeed())
          .contains("49");
    }
    try (Stream<Path> copies = Files.list(folder)) {
      assertThat(copies).hasSizeBetween(1, 2);
    }
  }

  @Test
  void aUserWhoseNameIsOutsideTheCodePageCanLoadIt() throws IOException {
    Path profile = Files.createDirectory(folder.resolve("张三"));
    Jvm jvm = Jvm.of(Squaring.class);
    Stream.of("TEMP", "TMP", "LOCALAPPDATA", "USERPROFILE")
        .forEach(name -> jvm.environment(name, profile));
    assertThat(jvm.environment("HOME_OF_THE_USER", profile).succeed()).contains("49");
    try (Stream<Path> left = Files.list(profile)) {
      assertThat(left).hasSizeLessThan(2);
    }
  }

  static class Squaring {
    public static void main(String[] arguments) {
      // A command line could not carry the name.
      String home = System.getenv("HOME_OF_THE_USER");
      if (home != null) {
        Stream.of("java.io.tmpdir", "user.home", "user.dir")
            .forEach(name -> System.setProperty(name, home));
      }
      try (Everyday kernels = Everyday.bind()) {
        System.out.println(kernels.squareOf(7));
      }
    }
  }
}
