package io.kernelbind.cli;

/**
 * The options of all commands. Each that takes a value may be repeated, unless it makes no sense.
 */
enum Option {
  CLASS_PATH("--class-path", "PATH", "other classes and resources that are needed"),
  DEFINE("-D", "NAME[=TEXT]", "defines a macro for OpenCL C"),
  DEVICE("--device", "DEVICE", "part of a name, an index, or 'all'; the default is the best"),
  FAIL_ON_WARNING("--fail-on-warning", "", "fails if the compiler warns of anything"),
  NAME("--name", "NAME", "the interface's qualified name; the default follows the file's path"),
  NO_SOURCE("--no-source", "", "leaves out the source, which other devices would fall back on"),
  OPTION("--option", "OPTION", "a build option, such as -cl-std=CL2.0 or '-I headers'"),
  OUTPUT("--output", "DIR", "the root of the folders to write to"),
  SKIP("--skip", "NAME", "an interface or a class to leave out"),
  SOURCES("--sources", "DIR", "a root of sources or resources; the default is each of src/main/*");

  private final String flag;
  private final String value;
  private final String help;

  Option(String flag, String value, String help) {
    this.flag = flag;
    this.value = value;
    this.help = help;
  }

  String flag() {
    return flag;
  }

  boolean takesValue() {
    return !value.isEmpty();
  }

  String helpLine() {
    return "  %-19s%s\n".formatted(flag + " " + value, help);
  }
}
