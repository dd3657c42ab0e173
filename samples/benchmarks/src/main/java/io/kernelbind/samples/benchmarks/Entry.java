package io.kernelbind.samples.benchmarks;

/** One thing to measure. */
record Entry(Contender contender, Task task, int size) {
  String title() {
    return contender.title + task.remark;
  }
}
