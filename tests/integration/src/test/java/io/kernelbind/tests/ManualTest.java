package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true to the code. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("test.root"));

  /** A block of code, after the comment that names the compiled file which it is taken from. */
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(?:^<!-- example: (\\S+) -->\n)?^```(\\w*)\n(.*?)^```$");

  private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)(?:#([^)]+))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
  private static final Pattern SETTING =
      Pattern.compile("(?:Settings\\.| )(?:get|flag|millis|bytes|choice)\\(\"([a-z]+)\"");

  static List<String> pages() throws IOException {
    var pages = new ArrayList<>(List.of("README.md", "samples/README.md"));
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      docs.map(file -> "docs/" + file.getFileName())
          .filter(name -> name.endsWith(".md"))
          .forEach(pages::add);
    }
    return pages;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyJavaExampleIsPartOfACompiledFile(String page) throws IOException {
    for (MatchResult block : find(BLOCK, ROOT.resolve(page))) {
      if (block.group(1) == null) {
        assertThat(block.group(2)).as("names no file:%n%s", block.group(3)).isNotEqualTo("java");
      } else {
        assertThat(stripped(Files.readString(ROOT.resolve(block.group(1)))))
            .as(block.group(1))
            .containsSequence(stripped(block.group(3)));
      }
    }
  }

  @Test
  void theReadmeShowsTheTestedHello() throws IOException {
    assertThat(find(BLOCK, ROOT.resolve("README.md")))
        .filteredOn(block -> block.group(2).equals("java"))
        .first()
        .matches(block -> block.group(1).endsWith("/basics/Hello.java"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(String page) throws IOException {
    Path from = ROOT.resolve(page);
    for (MatchResult link : find(LINK, from)) {
      Path to = link.group(1).isEmpty() ? from : from.resolveSibling(link.group(1));
      assertThat(to).exists();
      if (link.group(2) != null) {
        assertThat(find(HEADING, to)).map(ManualTest::anchor).contains(link.group(2));
      }
    }
  }

  @Test
  void everySettingIsListed() throws IOException {
    var read = new ArrayList<String>();
    try (Stream<Path> files = Files.walk(ROOT.resolve("java/core/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        find(SETTING, file).forEach(setting -> read.add(setting.group(1)));
      }
    }
    var row = Pattern.compile("(?m)^\\| `kernelbind\\.(\\w+)` ");
    assertThat(find(row, ROOT.resolve("docs/settings.md")))
        .map(setting -> setting.group(1))
        .isNotEmpty()
        .hasSameElementsAs(read);
  }

  private static List<MatchResult> find(Pattern pattern, Path file) throws IOException {
    return pattern.matcher(Files.readString(file).replace("\r", "")).results().toList();
  }

  private static List<String> stripped(String text) {
    return text.lines().map(String::strip).toList();
  }

  private static String anchor(MatchResult heading) {
    return heading.group(1).toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }
}
