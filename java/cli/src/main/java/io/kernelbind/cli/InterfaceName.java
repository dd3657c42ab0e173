package io.kernelbind.cli;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;

/** The name of a generated interface. The unnamed package is the empty string. */
record InterfaceName(String packageName, String simpleName) {
  static InterfaceName parse(String name) {
    int dot = name.lastIndexOf('.');
    String simple = name.substring(dot + 1);
    if (!SourceVersion.isName(name) || simple.matches("var|yield|record|sealed|permits")) {
      throw new Refusal(
          Status.USAGE, "\"" + name + "\" cannot name an interface. Try one like example.Blur.");
    }
    return new InterfaceName(name.substring(0, Math.max(0, dot)), simple);
  }

  /** {@code example/box_blur.cl} gives {@code example.BoxBlur}. */
  static InterfaceName of(KernelFile file) {
    return new InterfaceName(
        Stream.of(file.folder().split("/", -1))
            .filter(folder -> !folder.isEmpty())
            .map(JavaText::identifier)
            .collect(joining(".")),
        JavaText.typeName(file.stem()));
  }

  /** The package as {@link KernelFile#folder} would give it. */
  String folder() {
    return packageName.isEmpty() ? "" : packageName.replace('.', '/') + "/";
  }

  Path fileUnder(Path root) {
    return root.resolve(folder() + simpleName + ".java");
  }
}
