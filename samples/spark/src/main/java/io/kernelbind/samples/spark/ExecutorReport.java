package io.kernelbind.samples.spark;

import io.kernelbind.samples.Report;
import io.kernelbind.spark.SparkBinding;
import io.kernelbind.spark.SparkTask;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** What an executor holds once its work is done and its caches are dropped. */
record ExecutorReport(String id, long process, String device, long objectsLeft)
    implements Serializable {

  /** Asks every executor of an idle cluster, where Spark deals tasks out to each in turn. */
  static List<ExecutorReport> ofAll(JavaSparkContext spark) {
    int tasks = spark.defaultParallelism();
    var reports = new TreeMap<String, ExecutorReport>();
    spark
        .parallelize(Collections.nCopies(tasks, 0), tasks)
        .map(unused -> ofThisOne())
        .collect()
        .forEach(report -> reports.put(report.id(), report));
    return List.copyOf(reports.values());
  }

  /** Tasks take turns, so that none counts what another is still releasing. */
  private static synchronized ExecutorReport ofThisOne() {
    SparkBinding.trim();
    return new ExecutorReport(
        SparkEnv.get().executorId(),
        ProcessHandle.current().pid(),
        SparkTask.device().name(),
        Report.objectsLeft());
  }
}
