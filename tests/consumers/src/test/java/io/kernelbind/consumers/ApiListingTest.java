package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tries the build's own {@code api.gradle} on a small library. */
@FullOnly
class ApiListingTest {
  private static final String SHAPE = "src/main/java/shapes/Shape.java";

  @Test
  void failsOnWhatBreaksUsersAndOnNothingElse(@TempDir Path temporary) throws IOException {
    Project project = Project.empty(temporary);
    project.write("settings.gradle", "");
    project.write("build.gradle", "plugins { id 'java' }\napply from: 'api.gradle'\n");
    project.write("api.gradle", Files.readString(Project.ROOT.resolve("gradle/api.gradle")));
    project.write(
        SHAPE,
        """
        package shapes;
        public interface Shape {
          int SIDES = 3;
          double area();
          default String name() { return ""; }
          static void scale(java.util.List<Float> sizes) {}
          final class Gone {}
          private void hidden() {}
        }
        """);
    project.gradle("updateApi").build();

    project.edit(SHAPE, "private void hidden() {}", "default void added() {}");
    assertThat(project.gradle("checkApi").build().getOutput())
        .contains("added()")
        .doesNotContain("hidden");

    project.edit(SHAPE, "default String name() { return \"\"; }", "int corners();");
    project.edit(SHAPE, "Float", "Double");
    project.edit(SHAPE, "= 3", "= 4");
    project.edit(SHAPE, "final class Gone {}", "");
    assertThat(project.gradle("check").buildAndFail().getOutput())
        .contains(
            "removed or changed: shapes.Shape: public default java.lang.String name();",
            "removed or changed: shapes.Shape: public static void"
                + " scale(java.util.List<java.lang.Float>);",
            "removed or changed: shapes.Shape: public static final int SIDES = 3;",
            "removed or changed: shapes.Shape$Gone: ",
            "new abstract method: shapes.Shape: public abstract int corners();")
        .doesNotContain("area()");
  }
}
