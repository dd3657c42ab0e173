package io.kernelbind.samples.benchmarks;

/** The device and the JDK of a run, as a worker reports them. */
record Setting(int jdk, boolean cpu, String device) {
  static Setting parse(String line) {
    String[] words = line.split(" ", 3);
    return new Setting(Integer.parseInt(words[0]), Boolean.parseBoolean(words[1]), words[2]);
  }

  String line() {
    return jdk + " " + cpu + " " + device;
  }
}
