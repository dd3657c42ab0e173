package io.kernelbind.samples.benchmarks;

/** One thing to measure. */
record Entry(Contender contender, Task task, int size) {
  String title() {
    return task.remark.matches("\\w.*") ? task.remark : contender.title + task.remark;
  }
}
