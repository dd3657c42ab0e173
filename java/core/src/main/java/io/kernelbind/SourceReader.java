package io.kernelbind;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of one build and remembers them, the missing ones too, so that a later bind can
 * tell whether anything has changed. Contents are compared, because time stamps are too coarse. One
 * thread reads; once it has finished, any may call {@link #isCurrent}.
 */
final class SourceReader {
  private record Seen(SourceLocation location, byte @Nullable [] content) {}

  private final int limit;
  private final List<Seen> changeable = new ArrayList<>();
  private boolean cacheable = true;

  /** Makes a reader that refuses files of more than {@code limit} bytes. */
  SourceReader(int limit) {
    this.limit = limit;
  }

  /** The content of a program's own file. */
  byte[] require(SourceLocation location) {
    byte[] content = read(location);
    if (content == null) {
      throw new BuildException(whyMissing(location), "");
    }
    return content;
  }

  /** The content, or null if nothing is there. */
  byte @Nullable [] read(SourceLocation location) {
    if (location instanceof SourceLocation.Bytes bytes) {
      checkSize(location, bytes.content().length);
      return bytes.content();
    }
    SourceLocation actual = location;
    if (location instanceof SourceLocation.Resource resource) {
      URL url = resource.anchor().type().getResource("/" + resource.name());
      String protocol = url == null ? "" : url.getProtocol();
      if (protocol.equals("jar") || protocol.equals("jrt")) {
        return content(location); // A class loader never sees its archives change.
      }
      if (url != null && protocol.equals("file")) {
        actual = asFile(url, location);
      }
    } else if (location instanceof SourceLocation.File file) {
      // Another file system may be closed later, and may belong to a user's class loader.
      cacheable &= file.path().getFileSystem().equals(FileSystems.getDefault());
    }
    byte[] content = content(actual);
    changeable.add(new Seen(actual, content));
    return content;
  }

  /** Whether reading everything again gives the same. */
  boolean isCurrent() {
    for (Seen seen : changeable) {
      if (!Arrays.equals(seen.content(), content(seen.location()))) {
        return false;
      }
    }
    return true;
  }

  boolean isCacheable() {
    return cacheable;
  }

  /** The bytes that this reader keeps. */
  long weight() {
    long total = 0;
    for (Seen seen : changeable) {
      byte[] content = seen.content();
      total += content == null ? 0 : content.length;
    }
    return total;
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
      SourceLocation.Resource resource = (SourceLocation.Resource) location;
      try (InputStream in = resource.anchor().type().getResourceAsStream("/" + resource.name())) {
        if (in == null) {
          return null;
        }
        byte[] content = in.readNBytes(limit + 1);
        checkSize(location, content.length);
        return content;
      }
    } catch (IOException e) {
      throw new BuildException("Cannot read " + location.name() + ": " + e, "");
    }
  }

  private void checkSize(SourceLocation location, long size) {
    if (size > limit) {
      throw new BuildException(
          location.name() + " is larger than the limit of " + (limit >> 20) + " MiB.", "");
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
      Class<?> anchor = resource.anchor().type();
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
