package io.kernelbind.internal.jni;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Loads a native library from bytes, through a private copy that does not outlast the load. */
final class LibraryCopy {
  private static final String PREFIX = "kernelbind-copy-";
  private static final Pattern OWNER = Pattern.compile(PREFIX + "(\\d{1,10})-\\d");
  private static final Path THIS_THREAD = Path.of("/proc/thread-self");
  private static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private LibraryCopy() {}

  /** Loads {@code bytes} for this class's loader, using the file system of {@code folder}. */
  static void load(InputStream bytes, Path folder, String name) throws IOException {
    // A pending interrupt would close the channel that the copy is written through.
    boolean interrupted = Thread.interrupted();
    try {
      if (!Files.isSymbolicLink(THIS_THREAD) || !loadNameless(bytes, folder, name)) {
        loadNamed(bytes, folder, name);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Linux can load a file that is already deleted, through its descriptor. The name goes before the
   * first byte is written, so a JVM that is killed leaves nothing. False if /proc does not allow
   * it.
   */
  private static boolean loadNameless(InputStream bytes, Path folder, String name)
      throws IOException {
    String unique = PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-" + name;
    CompletableFuture<Void> done = new CompletableFuture<>();
    try {
      Optional<Path> descriptors = descriptorsUnderNewName(done);
      if (descriptors.isEmpty()) {
        return false;
      }
      try (SeekableByteChannel channel =
          Files.newByteChannel(
              folder.resolve(unique), Set.of(CREATE_NEW, WRITE, DELETE_ON_CLOSE), OWNER_ONLY)) {
        Optional<Path> descriptor = find(descriptors.get(), unique);
        if (descriptor.isEmpty()) {
          return false;
        }
        bytes.transferTo(Channels.newOutputStream(channel));
        System.load(descriptor.get().toString());
        return true;
      }
    } finally {
      done.complete(null);
    }
  }

  /**
   * The folder of this process's descriptors, as seen by a new thread that lives until {@code
   * done}. The dynamic linker knows libraries by path and descriptor numbers are reused, so under
   * /proc/self it would take a later library, perhaps another version, for the one it already has.
   */
  private static Optional<Path> descriptorsUnderNewName(CompletableFuture<Void> done) {
    CompletableFuture<Optional<Path>> folder = new CompletableFuture<>();
    Runnable lendName =
        () -> {
          try {
            folder.complete(Optional.of(THIS_THREAD.toRealPath().resolve("fd")));
          } catch (IOException | SecurityException e) {
            return;
          } finally {
            folder.complete(Optional.empty());
          }
          done.join();
        };
    Thread thread = new Thread(null, lendName, "kernelbind-load", 0, false);
    thread.setDaemon(true);
    thread.start();
    return folder.join();
  }

  private static Optional<Path> find(Path descriptors, String file) {
    try (DirectoryStream<Path> all = Files.newDirectoryStream(descriptors)) {
      for (Path descriptor : all) {
        if (target(descriptor).endsWith(file + " (deleted)")) {
          return Optional.of(descriptor);
        }
      }
      return Optional.empty();
    } catch (IOException | DirectoryIteratorException e) {
      return Optional.empty();
    }
  }

  /** Empty if another thread has closed the descriptor meanwhile. */
  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException e) {
      return "";
    }
  }

  /** Windows cannot delete a loaded library, so there each load clears away the earlier ones. */
  private static void loadNamed(InputStream bytes, Path folder, String name) throws IOException {
    deleteAbandoned(folder);
    Path file = createNamed(folder, name);
    try {
      try (OutputStream out = Files.newOutputStream(file)) {
        bytes.transferTo(out);
      }
      System.load(file.toString());
    } finally {
      tryToDelete(file);
    }
  }

  /** Files.createTempFile would start a SecureRandom, which on Windows lists network adapters. */
  static Path createNamed(Path folder, String name) throws IOException {
    long unique = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
    Path file = folder.resolve(PREFIX + ProcessHandle.current().pid() + "-" + unique + "-" + name);
    return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? Files.createFile(file, OWNER_ONLY)
        : Files.createFile(file);
  }

  /** A JVM that still runs may be about to load its copy. */
  private static void deleteAbandoned(Path folder) {
    // A folder that cannot be listed may still take a copy.
    for (String name : Objects.requireNonNullElse(folder.toFile().list(), new String[0])) {
      Matcher owner = OWNER.matcher(name);
      if (owner.lookingAt() && ProcessHandle.of(Long.parseLong(owner.group(1))).isEmpty()) {
        tryToDelete(folder.resolve(name));
      }
    }
  }

  private static void tryToDelete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      // It is in use, or another user's.
    }
  }
}
