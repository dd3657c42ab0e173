package io.kernelbind.samples.benchmarks;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Translates a {@link LargeClass} that is new to Kernelbind, with no build by the driver. */
final class Translation {
  private final Device device;
  private final Path folder;
  private Class<?> type = void.class;

  private Translation(Device device, Path folder) {
    this.device = device;
    this.folder = folder;
  }

  /** The folder lies in the worker's own, which the referee deletes. */
  static Translation of(Device device, int lines) {
    try {
      Path folder = Files.createTempDirectory("classes");
      LargeClass.compile(lines, folder);
      return new Translation(device, folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Trial warm() {
    DeviceArray<int[]> keepsTheContext = device.allocate(int[].class, 1);
    return new Trial(1, this::loadAfresh, this::translate, keepsTheContext::dispose);
  }

  /** Each run has a JVM of its own, which has opened the device and waits for a byte. */
  Trial cold() {
    return ColdJvm.trial(Translation.class, device.name(), folder.toString());
  }

  /** Takes the device and the folder. */
  public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
    // A fingerprint needs this, and a bind does not.
    byte[] unused = MessageDigest.getInstance("SHA-256").digest();
    var translation = new Translation(Device.named(args[0]), Path.of(args[1]));
    try (var keepsTheContext = translation.device.allocate(int[].class, 1)) {
      translation.loadAfresh();
      ColdJvm.answer();
      translation.translate();
      ColdJvm.answer();
    }
  }

  private void loadAfresh() {
    try {
      type = new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass(LargeClass.NAME);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private void translate() {
    String unused = Program.java(type).fingerprint(device);
  }
}
