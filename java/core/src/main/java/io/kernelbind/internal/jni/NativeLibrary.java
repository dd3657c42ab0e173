package io.kernelbind.internal.jni;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the native library for this platform and loads it, once for each class loader. */
public final class NativeLibrary {
  private static final String FILE = System.mapLibraryName("kernelbind");
  private static final String HOW_TO_BUILD =
      "Build one in Kernelbind's source tree with `cargo build --release -p kernelbind-jni`, and"
          + " set -Dkernelbind.library to the "
          + FILE
          + " that it makes.";

  private static boolean loaded;

  /** Reads the library again for the first isolated device, whose helper it is too. */
  private static @Nullable Callable<byte[]> reader;

  private NativeLibrary() {}

  /**
   * Loads the library unless that has been done. After a failure the next call tries again.
   *
   * @throws KernelbindException listing every attempt and the remedy
   */
  public static synchronized void load() {
    if (loaded) {
      return;
    }
    String library = Settings.get("library");
    if (library != null) {
      loadGiven(library);
    } else {
      loadBundled();
    }
    loaded = true;
  }

  /** Returns the number of a new isolated device. A limit of zero is none. */
  public static synchronized int isolate(int index, long limitMillis) {
    byte[] library;
    try {
      library = reader == null ? null : reader.call();
    } catch (Exception e) {
      throw new KernelbindException(
          "Cannot read the native library again for a helper process: " + e, e);
    }
    int device = Native.isolate(index, limitMillis, library);
    if (device == 0) {
      throw new KernelbindException(
          "Device.isolated: isolated devices are not available on " + os());
    }
    reader = null;
    return device;
  }

  private static void loadGiven(String library) {
    String what = "the native library " + library + ", which kernelbind.library names";
    try {
      Path file = Path.of(library).toAbsolutePath();
      byte[] bytes = Files.readAllBytes(file);
      reader = () -> Files.readAllBytes(file);
      // Asked before loading, since another version would look for methods that are not here.
      if (!new String(bytes, StandardCharsets.ISO_8859_1).contains(Protocol.MARK)) {
        throw new KernelbindException(
            "Cannot load %s: it was not built from this version of Kernelbind (%s). Unset the setting to use the jar's own. %s"
                .formatted(what, Protocol.MARK, HOW_TO_BUILD));
      }
      try {
        System.load(file.toString());
      } catch (UnsatisfiedLinkError e) {
        // The JVM gives a file to one class loader only, and the folder may be noexec.
        loadCopy(new ByteArrayInputStream(bytes), what);
      }
    } catch (IOException | InvalidPathException e) {
      throw new KernelbindException("Cannot read " + what + ": " + e, e);
    }
  }

  private static void loadBundled() {
    String file = "/native/" + platform() + "/" + FILE;
    // A shading tool may have moved the resource along with the classes, or left it where it was.
    // The second name is put together here so that the tool does not rewrite it.
    String moved = "/" + KernelbindException.class.getPackageName().replace('.', '/') + file;
    String unmoved = String.join("/", "", "io", "kernelbind") + file;
    String name = NativeLibrary.class.getResource(moved) != null ? moved : unmoved;
    reader =
        () -> {
          try (InputStream in = open(name)) {
            return in.readAllBytes();
          }
        };
    try (InputStream in = open(name)) {
      loadCopy(in, "Kernelbind's native library");
    } catch (IOException e) {
      throw new KernelbindException("Cannot read " + unmoved + " from Kernelbind's jar: " + e, e);
    }
  }

  private static InputStream open(String resource) {
    InputStream in = NativeLibrary.class.getResourceAsStream(resource);
    if (in == null) {
      throw new KernelbindException(
          "Kernelbind's jar has no native library for %s: it lacks %s. %s"
              .formatted(describePlatform(), resource.substring(1), HOW_TO_BUILD));
    }
    return in;
  }

  private static void loadCopy(InputStream bytes, String what) {
    String folder = Objects.requireNonNullElse(Settings.get("tmpdir"), temporaryFolder());
    try {
      LibraryCopy.load(bytes, Path.of(folder).toAbsolutePath(), FILE);
    } catch (IOException | InvalidPathException | SecurityException | UnsatisfiedLinkError e) {
      throw new KernelbindException(
"""
Cannot load %s on %s through the folder %s: %s
If the folder is at fault, set -Dkernelbind.tmpdir (or KERNELBIND_TMPDIR) to one that is \
writable and not mounted noexec. If the library does not suit this system, it needs \
another. %s\
"""
              .formatted(what, describePlatform(), folder, e, HOW_TO_BUILD),
          e);
    }
  }

  /** Some JDKs cannot load from a path outside Windows' code page, as a user's name may be. */
  private static String temporaryFolder() {
    String folder = System.getProperty("java.io.tmpdir");
    return os().equals("windows")
            && !Charset.forName(System.getProperty("native.encoding"))
                .newEncoder()
                .canEncode(folder)
        ? Objects.requireNonNullElse(System.getenv("ProgramData"), folder)
        : folder;
  }

  /** The folder in the jar. A library that is linked against glibc must not be tried on musl. */
  private static String platform() {
    return os() + (isMusl() ? "-musl-" : "-") + arch();
  }

  private static String describePlatform() {
    String libc = !os().equals("linux") ? "" : isMusl() ? " with musl" : " with glibc";
    return os() + "-" + arch() + libc;
  }

  private static String os() {
    String name = System.getProperty("os.name", "unknown").toLowerCase(Locale.ROOT);
    if (name.startsWith("mac") || name.startsWith("darwin")) {
      return "macos";
    }
    return name.startsWith("windows") ? "windows" : name.replace(" ", "");
  }

  private static String arch() {
    String name = System.getProperty("os.arch", "unknown").toLowerCase(Locale.ROOT);
    return switch (name) {
      case "amd64", "x64" -> "x86_64";
      case "arm64" -> "aarch64";
      default -> name;
    };
  }

  /** Asks what this process has mapped, since a glibc system may have musl installed as well. */
  private static boolean isMusl() {
    if (!os().equals("linux")) {
      return false;
    }
    Path maps = Path.of("/proc/self/maps");
    try (Stream<String> lines = Files.lines(maps, StandardCharsets.ISO_8859_1)) {
      return lines.anyMatch(line -> line.contains("/ld-musl-") || line.contains("/libc.musl-"));
    } catch (IOException | UncheckedIOException | SecurityException e) {
      return false;
    }
  }
}
