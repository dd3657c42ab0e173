package io.kernelbind.samples;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A file that appears whole or not at all. Write to {@link #path()}, then {@link #commit()}. Closed
 * without that, or stopped by Ctrl-C, it leaves any earlier file as it was. Open it before the
 * work, so that a bad name is refused at once. For one thread.
 */
public final class OutputFile implements Closeable {
  private final Path target;
  private final Path draft;

  private OutputFile(Path target, Path draft) {
    this.target = target;
    this.draft = draft;
  }

  /** Starts an empty draft beside the target. */
  public static OutputFile open(Path name) throws IOException {
    Path target = name.toAbsolutePath();
    if (Files.exists(target)) {
      if (!Files.isRegularFile(target)) {
        throw new IOException("cannot write " + name + ": it is not a regular file");
      }
      target = target.toRealPath();
    }
    long process = ProcessHandle.current().pid();
    Path draft = target.resolveSibling("." + target.getFileName() + "." + process + ".part");
    try {
      Files.deleteIfExists(draft);
      Files.createFile(draft);
    } catch (FileSystemException e) {
      String why = Files.isDirectory(target.resolveSibling(".")) ? "is not writable" : "is missing";
      throw new IOException("cannot write " + name + ": its folder " + why, e);
    }
    draft.toFile().deleteOnExit();
    return new OutputFile(target, draft);
  }

  /** Returns the draft, which is where to write. */
  public Path path() {
    return draft;
  }

  /** Puts the draft in the target's place. */
  public void commit() throws IOException {
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(draft);
  }
}
