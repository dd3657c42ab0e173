package io.kernelbind.internal.source;

import io.kernelbind.BuildException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the headers of one program, and reads each once. */
final class HeaderSearch {
  private final SourceLocation root;
  private final List<String> folders;
  private final SourceReader reader;
  private final Map<SourceLocation, Long> sizes = new HashMap<>();
  private final Map<SourceLocation, SourceFile> files = new HashMap<>();
  private final Map<SourceLocation, BuildException> faults = new HashMap<>();

  HeaderSearch(SourceLocation root, List<String> folders, SourceReader reader) {
    this.root = root;
    this.folders = folders;
    this.reader = reader;
  }

  /** Where the header lies that {@code "name"} or {@code <name>} means in a file, or null. */
  @Nullable SourceLocation find(SourceLocation includer, String spelling) {
    return places(includer, spelling).stream()
        .filter(place -> size(place) >= 0)
        .findFirst()
        .orElse(null);
  }

  /** About how many bytes a header has, or -1 if there is none. It is not read for this. */
  long size(SourceLocation place) {
    return sizes.computeIfAbsent(place, reader::size);
  }

  /**
   * Reads a header that has been found.
   *
   * @throws BuildException if it cannot be read, or cannot be joined to other text
   */
  SourceFile read(SourceLocation place) {
    BuildException fault = faults.get(place);
    if (fault != null) {
      throw fault;
    }
    try {
      return files.computeIfAbsent(
          place, p -> SourceFile.scan(p, SourceText.decode(p.name(), reader.require(p))));
    } catch (BuildException e) {
      faults.put(place, e);
      throw e;
    }
  }

  /** Where {@link #find} looks, in order. */
  Set<SourceLocation> places(SourceLocation includer, String spelling) {
    String name = spelling.substring(1, spelling.length() - 1).replace('\\', '/');
    SourceLocation home = root instanceof SourceLocation.Text text ? text.beside() : root;
    boolean inResources = home instanceof SourceLocation.Resource;
    List<@Nullable SourceLocation> places = new ArrayList<>();
    if (name.startsWith("/") || name.matches("[A-Za-z]:/.*")) {
      places.add(includer.sibling(name));
      places.add(SourceLocation.ofPath(name));
    } else {
      if (spelling.startsWith("\"")) {
        places.add(includer.sibling(name));
      }
      for (String folder : folders) {
        if (inResources) {
          places.add(root.sibling(folder + "/" + name));
          places.add(root.sibling("/" + folder + "/" + name));
        }
        places.add(SourceLocation.ofPath(folder + "/" + name));
      }
      places.add(root.sibling(name));
      if (inResources) {
        places.add(root.sibling("/" + name));
      }
    }
    if (name.startsWith("kernelbind/")) {
      places.add(SourceLocation.of(HeaderSearch.class, "/io/kernelbind/include/" + name));
    }
    Set<SourceLocation> distinct = new LinkedHashSet<>();
    for (SourceLocation place : places) {
      if (place != null) {
        distinct.add(place);
      }
    }
    return distinct;
  }
}
