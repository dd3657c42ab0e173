package io.kernelbind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the headers of one program, and reads each once. */
final class HeaderSearch {
  private final SourceLocation root;
  private final List<String> folders;
  private final SourceReader reader;
  private final Map<SourceLocation, Optional<SourceFile>> files = new HashMap<>();

  HeaderSearch(SourceLocation root, List<String> folders, SourceReader reader) {
    this.root = root;
    this.folders = folders;
    this.reader = reader;
  }

  /** The header that {@code "name"} or {@code <name>} means in a file, or null. */
  @Nullable SourceFile find(SourceLocation includer, String spelling) {
    for (SourceLocation place : places(includer, spelling)) {
      Optional<SourceFile> file = files.computeIfAbsent(place, this::read);
      if (file.isPresent()) {
        return file.get();
      }
    }
    return null;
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
    Set<SourceLocation> distinct = new LinkedHashSet<>();
    for (SourceLocation place : places) {
      if (place != null) {
        distinct.add(place);
      }
    }
    return distinct;
  }

  private Optional<SourceFile> read(SourceLocation place) {
    return Optional.ofNullable(reader.read(place))
        .map(bytes -> SourceFile.scan(place, SourceText.decode(place.name(), bytes)));
  }
}
