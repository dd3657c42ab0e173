package io.kernelbind.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An installed JDK and its feature version, such as 17. */
public record Jdk(Path home, int version) {
  /** The JDK of this JVM. */
  public static Jdk current() {
    return new Jdk(Path.of(System.getProperty("java.home")), Runtime.version().feature());
  }

  /**
   * The JDKs to test on, oldest first: 17, 21 and 25 where the build found them, or else this one.
   */
  public static List<Jdk> all() {
    String homes = System.getProperty("test.jdks", "");
    return homes.isEmpty()
        ? List.of(current())
        : Arrays.stream(homes.split(File.pathSeparator)).map(Path::of).map(Jdk::at).toList();
  }

  public static Jdk oldest() {
    return all().get(0);
  }

  public static Jdk newest() {
    List<Jdk> all = all();
    return all.get(all.size() - 1);
  }

  /** That version, if the build found it. */
  public static java.util.Optional<Jdk> of(int version) {
    return all().stream().filter(jdk -> jdk.version == version).findFirst();
  }

  private static Jdk at(Path home) {
    try {
      String release = Files.readString(home.resolve("release"));
      Matcher version = Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(release);
      if (!version.find()) {
        throw new IllegalStateException(home + "/release names no version");
      }
      return new Jdk(home, Integer.parseInt(version.group(1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return "JDK " + version;
  }
}
