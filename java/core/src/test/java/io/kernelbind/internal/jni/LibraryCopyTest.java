package io.kernelbind.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LibraryCopyTest {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void noOtherUserCanChangeANamedCopyBeforeItIsLoaded(@TempDir Path folder) throws IOException {
    Path copy = LibraryCopy.createNamed(folder, "libkernelbind.so");

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
        .isEqualTo("rwx------");
  }
}
