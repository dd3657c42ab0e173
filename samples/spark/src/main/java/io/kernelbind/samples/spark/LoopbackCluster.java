package io.kernelbind.samples.spark;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.SparkConf;

/**
 * A Spark cluster on this machine: the master and the workers in this JVM, and each executor in a
 * process of its own. The executors' logs go to {@code $SPARK_HOME/work}.
 */
final class LoopbackCluster {
  private static final int MEBIBYTES = 1024;

  private LoopbackCluster() {}

  /** Returns the settings that make a Spark context start such a cluster. */
  static SparkConf settings(int executors, int cores) throws IOException {
    String home = System.getenv("SPARK_HOME");
    String address = System.getenv("SPARK_LOCAL_IP");
    // A master runs any code that it is sent, so it must not listen beyond this machine.
    if (home == null || address == null || !InetAddress.getByName(address).isLoopbackAddress()) {
      throw new IOException(
          "a cluster on this machine needs SPARK_LOCAL_IP=127.0.0.1 and a folder in SPARK_HOME."
              + " Run ./dev sample spark, which sets both, or use spark-submit.");
    }
    // The workers insist on this folder, although the class path has all that they need.
    Files.createDirectories(Path.of(home, "jars"));
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> new File(entry).getAbsolutePath())
            .collect(joining(File.pathSeparator));
    return new SparkConf()
        .setMaster("local-cluster[" + executors + "," + cores + "," + MEBIBYTES + "]")
        .set("spark.cores.max", Integer.toString(executors * cores))
        .set("spark.driver.host", address)
        .set("spark.executor.extraClassPath", classPath)
        .set("spark.executor.memory", MEBIBYTES + "m")
        .set("spark.executorEnv.SPARK_SCALA_VERSION", "2.13")
        .set("spark.master.rest.enabled", "false")
        .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "5min")
        .set("spark.scheduler.minRegisteredResourcesRatio", "1")
        .set("spark.ui.enabled", "false");
  }
}
