package io.kernelbind.internal.source;

import static io.kernelbind.internal.Checks.unbuildable;

import io.kernelbind.BuildException;
import io.kernelbind.internal.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of one build and remembers them, the missing ones too, so that a later bind can
 * tell whether anything has changed. Contents are compared, because time stamps are too coarse. One
 * thread reads; once it has finished, any may call {@link #isCurrent}.
 */
public final class SourceReader {
  private final int limit;

  // Only what can change is kept.
  private final Map<SourceLocation, byte[]> contents = new HashMap<>();
  private final Map<SourceLocation, Boolean> present = new HashMap<>();
  private boolean cacheable = true;

  /** Makes a reader that refuses files of more than {@code limit} bytes. */
  public SourceReader(int limit) {
    this.limit = limit;
  }

  /** The content of a file that must be there. */
  public byte[] require(SourceLocation location) {
    if (location instanceof SourceLocation.Bytes bytes) {
      checkSize(location, bytes.content().capacity());
      return bytes.content().array();
    }
    SourceLocation watched = watch(location);
    try {
      byte[] content = content(watched == null ? location : watched);
      if (content == null) {
        throw new BuildException(whyMissing(location), "");
      }
      if (watched != null) {
        contents.putIfAbsent(watched, content);
      }
      return content;
    } catch (BuildException e) {
      cacheable = false; // The build may do without it, and then nothing is known to compare.
      throw e;
    }
  }

  /** About how many bytes are there, or -1 if nothing is. It reads none of them. */
  long size(SourceLocation location) {
    SourceLocation watched = watch(location);
    long size = measure(watched == null ? location : watched);
    if (watched != null) {
      present.putIfAbsent(watched, size >= 0);
    }
    return size;
  }

  /** Whether reading everything again gives the same. */
  public boolean isCurrent() {
    try {
      return present.entrySet().stream()
              .allMatch(it -> it.getValue() == (measure(it.getKey()) >= 0))
          && contents.entrySet().stream()
              .allMatch(it -> Arrays.equals(it.getValue(), content(it.getKey())));
    } catch (BuildException e) {
      return false; // The next build says what is wrong with it, if the compiler reaches it.
    }
  }

  public boolean isCacheable() {
    return cacheable;
  }

  /** The bytes that this reader keeps. */
  public long weight() {
    return contents.values().stream().mapToLong(content -> content.length).sum();
  }

  /** The place to look at for changes, or null if there can be none. */
  private @Nullable SourceLocation watch(SourceLocation location) {
    if (location instanceof SourceLocation.Resource resource) {
      URL url = resource.finder().getResource("/" + resource.name());
      String protocol = url == null ? "" : url.getProtocol();
      if (protocol.equals("jar") || protocol.equals("jrt")) {
        return null; // A class loader never sees its archives change.
      }
      if (url != null && protocol.equals("file")) {
        return asFile(url, location);
      }
    } else if (location instanceof SourceLocation.File file) {
      // Another file system may be closed later, and may belong to a user's class loader.
      cacheable &= file.path().getFileSystem().equals(FileSystems.getDefault());
    }
    return location;
  }

  private static long measure(SourceLocation location) {
    try {
      if (location instanceof SourceLocation.File file) {
        return Files.isRegularFile(file.path()) ? Files.size(file.path()) : -1;
      }
      try (InputStream in = open((SourceLocation.Resource) location)) {
        return in == null ? -1 : in.available();
      }
    } catch (IOException e) {
      return 0; // Something is there, and reading it will say what is wrong.
    }
  }

  private static @Nullable InputStream open(SourceLocation.Resource resource) {
    return resource.finder().getResourceAsStream("/" + resource.name());
  }

  private byte @Nullable [] content(SourceLocation location) {
    try {
      if (location instanceof SourceLocation.File file) {
        // Not a folder, and not a pipe or a device, which could block or never end.
        if (!Files.isRegularFile(file.path())) {
          return null;
        }
        checkSize(location, Files.size(file.path()));
        return Files.readAllBytes(file.path());
      }
      try (InputStream in = open((SourceLocation.Resource) location)) {
        if (in == null) {
          return null;
        }
        byte[] content = in.readNBytes(limit + 1);
        checkSize(location, content.length);
        return content;
      }
    } catch (IOException e) {
      throw unbuildable("Cannot read %s: %s", location.name(), e);
    }
  }

  private void checkSize(SourceLocation location, long size) {
    if (size > limit) {
      throw unbuildable("%s is larger than the limit of %s MiB.", location.name(), limit >> 20);
    }
  }

  private static SourceLocation asFile(URL url, SourceLocation otherwise) {
    try {
      return new SourceLocation.File(Path.of(url.toURI()));
    } catch (URISyntaxException | IllegalArgumentException e) {
      return otherwise; // Some class loaders do not escape their URLs.
    }
  }

  private static String whyMissing(SourceLocation location) {
    if (location instanceof SourceLocation.Resource resource) {
      Class<?> anchor = resource.finder();
      Module module = anchor.getModule();
      Module ours = SourceReader.class.getModule();
      String folder = resource.folder().replace('/', '.');
      if (module.isNamed()
          && module.getPackages().contains(folder)
          && !module.isOpen(folder, ours)) {
        return "Cannot read the resource %s. %s"
            .formatted(resource.name(), Checks.howToOpen(module, folder));
      }
      return ("Cannot find the resource %s. A name is relative to the package of %s, unless it"
              + " starts with '/'.")
          .formatted(resource.name(), anchor.getName());
    }
    return location instanceof SourceLocation.File file && Files.exists(file.path())
        ? location.name() + " is not a regular file."
        : "Cannot find the file " + location.name() + ".";
  }
}
