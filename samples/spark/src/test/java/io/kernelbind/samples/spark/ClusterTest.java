package io.kernelbind.samples.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.LeakWatch;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.samples.mjpeg.AviWriter;
import io.kernelbind.samples.mjpeg.Clip;
import io.kernelbind.samples.mjpeg.Mjpeg;
import io.kernelbind.samples.mjpeg.Options;
import io.kernelbind.spark.SparkBinding;
import io.kernelbind.spark.SparkTask;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * One real cluster, with two executor processes under --full and else one. Each sees two PoCL
 * devices, of which the witness shows the second as a GPU, and Spark assigns that as address 0.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ClusterTest {
  private static final int EXECUTORS = Scale.of(1, 2);
  private static final int SLOTS = 2 * EXECUTORS;

  @TempDir static Path folder;
  private static JavaSparkContext spark;

  /** On an executor: tells disposal at the task's end from reclaiming by the collector. */
  private static LeakWatch watch;

  @Source("kernel void scale(global int *a) { a[get_global_id(0)] *= FACTOR; }")
  interface Scaler extends Binding {
    void scale(Range range, int[] values);

    void scale(Range range, DeviceArray<int[]> values);
  }

  @BeforeAll
  static void startCluster() throws IOException {
    assumeTrue(Witness.isPresent() && Drivers.isPocl(Device.best()), "needs PoCL");
    Path gpus = folder.resolve("gpus.json");
    Files.writeString(
        gpus,
        """
        [{"id": {"componentName": "spark.worker", "resourceName": "gpu"}, "addresses": ["0"]}]
        """);
    String driver = Device.best().name().startsWith("pthread") ? "pthread" : "cpu";
    SparkConf settings =
        LoopbackCluster.settings(EXECUTORS, SLOTS / EXECUTORS)
            .setAppName("test")
            .set("spark.worker.resourcesFile", gpus.toString())
            .set("spark.worker.resource.gpu.amount", "1")
            .set("spark.executor.resource.gpu.amount", "1")
            .set("spark.task.resource.gpu.amount", "0.5")
            .set("spark.network.timeout", "10min")
            .set(
                "spark.executor.extraJavaOptions",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dkernelbind.linger=0"
                    + (" -Dkernelbind.device=0 \"-Dtest.witness="
                        + System.getProperty("test.witness")
                        + "\""))
            .setExecutorEnv("POCL_DEVICES", driver + " " + driver)
            .setExecutorEnv("WITNESS", "gpu;only=1");
    spark = new JavaSparkContext(settings);
  }

  @AfterAll
  static void stopCluster() {
    if (spark != null) {
      spark.close();
    }
  }

  @BeforeEach
  void watchExecutors() {
    onEachExecutor(
        () -> {
          Witness.set("reset");
          watch = LeakWatch.start();
          return "";
        });
  }

  @AfterEach
  void eachExecutorEndsWithNothingHeld() {
    assertThat(ExecutorReport.ofAll(spark))
        .hasSize(EXECUTORS)
        .allMatch(report -> report.objectsLeft() == 0 && report.process() != pid());
    Map<Long, String> undisposed =
        onEachExecutor(
            () -> {
              Witness.assertClean();
              try (LeakWatch ending = watch) {
                return ending.undisposed().toString();
              }
            });
    assertThat(undisposed.values()).containsOnly("[]");
  }

  @Test
  void theBytesEqualThoseOfOneMachine() throws IOException {
    String[] clip = {"--frames", "9", "--size", "100x60", "-o", folder + "/one.avi"};
    var log = new StringWriter();
    int status = new Mjpeg().execute(new PrintWriter(log), new PrintWriter(log), clip);
    assertThat(status).as("%s", log).isZero();

    Options options = CommandLine.populateCommand(new Options(), clip);
    Path many = folder.resolve("many.avi");
    try (Clip frames = options.openInput();
        var avi = new AviWriter(many, frames.format())) {
      ClusterEncoder.encode(spark, frames, options.quality(), avi, () -> {});
      assertThat(avi.finish()).isEqualTo(9);
    }

    assertThat(many).hasSameBinaryContentAs(options.output());
    assertThat(onEachExecutor(() -> Witness.count("calls.clEnqueueNDRangeKernel")).values())
        .allMatch(launches -> launches > 0);
  }

  @Test
  void buildsOncePerExecutorAndTakesTheAssignedGpu() {
    SparkBinding<Scaler> handle = scaler(3);
    for (int job = 0; job < 3; job++) {
      List<String> results =
          numbers(16, 8)
              .map(
                  number -> {
                    int[] value = {number};
                    handle.get().scale(Range.of(1), value);
                    var last = handle.get().profile().latest();
                    return value[0] + " on " + last.get(0).device().index() + ", " + last.size();
                  })
              .collect();
      assertThat(results)
          .isEqualTo(
              IntStream.range(0, 16).mapToObj(n -> 3 * n + " on 1, " + (n % 2 + 1)).toList());
    }

    assertThat(onEachExecutor(() -> Witness.count("calls.clBuildProgram")).values())
        .containsOnly(1L);
    assertThat(onEachExecutor(() -> Witness.count("held.buffer")).values()).containsOnly(0L);
  }

  @Test
  void aFailedTaskReleasesWhatItHeldAndItsRetrySucceeds() {
    SparkBinding<Scaler> handle = scaler(2);
    List<Integer> results =
        numbers(4, 4)
            .map(
                number -> {
                  Scaler scaler = handle.open();
                  DeviceArray<int[]> array =
                      SparkTask.own(SparkTask.device().allocate(int[].class, 1));
                  array.fill(number);
                  scaler.scale(Range.of(1), array);
                  if (number % 2 == 1 && TaskContext.get().attemptNumber() == 0) {
                    throw new IOException("a first attempt that fails on purpose");
                  }
                  return 100 * TaskContext.get().attemptNumber() + array.read()[0];
                })
            .collect();

    assertThat(results).containsExactly(0, 102, 4, 106);
  }

  @Test
  void aTaskRunsLambdasOnItsGpuWithAParallelThatEndsWithIt() {
    int[] table = {1, 10, 100};
    List<String> results =
        numbers(4, 2)
            .map(
                number -> {
                  Parallel parallel = SparkTask.parallel();
                  int[] kept = table.clone();
                  parallel.keep(kept);
                  long sum = parallel.sumLong(3, i -> (long) number * kept[i]);
                  if (number == 3 && TaskContext.get().attemptNumber() == 0) {
                    parallel.forEach(4, i -> kept[i]++);
                  }
                  int device = parallel.device().orElseThrow().index();
                  return sum + " on " + device + ", " + parallel.profile().calls();
                })
            .collect();

    assertThat(results).containsExactly("0 on 1, 1", "111 on 1, 2", "222 on 1, 1", "333 on 1, 2");
    assertThat(onEachExecutor(() -> Witness.count("held.buffer")).values()).containsOnly(0L);
    assertThat(onEachExecutor(() -> Witness.count("held.context")).values()).contains(1L);
  }

  @Test
  void aKilledTaskReleasesWhatItHeld() {
    SparkBinding<Scaler> handle = scaler(2);
    String running = folder.resolve("running").toString();
    spark.setJobGroup("killed", "is interrupted in mid-call", true);
    JavaFutureAction<Void> job =
        numbers(1, 1)
            .foreachAsync(
                number -> {
                  Scaler scaler = handle.open();
                  var array = SparkTask.own(SparkTask.device().allocate(int[].class, 1024));
                  Files.createFile(Path.of(running));
                  while (!Thread.currentThread().isInterrupted()) {
                    scaler.scale(Range.of(1024), array);
                  }
                });
    spark.clearJobGroup();
    Await.until("the task runs", () -> Files.exists(Path.of(running)) || job.isDone());
    spark.cancelJobGroup("killed");

    assertThatThrownBy(job::get).hasStackTraceContaining("cancelled");
    Await.until(
        "the task has ended",
        () ->
            List.of(spark.sc().statusTracker().getExecutorInfos()).stream()
                .allMatch(e -> e.numRunningTasks() == 0));
  }

  @Test
  void misuseGetsAClearMessage() {
    SparkBinding<Scaler> unbuildable = SparkBinding.of(Scaler.class);

    assertThatThrownBy(() -> numbers(1, 1).foreach(number -> unbuildable.open()))
        .hasMessageContainingAll("BuildException", "FACTOR");
    assertThatThrownBy(scaler(2)::open)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("not running a Spark task");
  }

  private static SparkBinding<Scaler> scaler(int factor) {
    return SparkBinding.of(Scaler.class, () -> Program.of(Scaler.class).define("FACTOR", factor));
  }

  private static JavaRDD<Integer> numbers(int count, int tasks) {
    return spark.parallelize(IntStream.range(0, count).boxed().toList(), tasks);
  }

  /** Returns each executor's answer by its process. An idle cluster gives each one of the tasks. */
  private static <T extends Serializable> Map<Long, T> onEachExecutor(Function0<T> question) {
    Map<Long, T> answers =
        numbers(EXECUTORS, EXECUTORS)
            .mapToPair(number -> new scala.Tuple2<>(pid(), question.call()))
            .collectAsMap();
    assertThat(answers).hasSize(EXECUTORS);
    return answers;
  }

  private static long pid() {
    return ProcessHandle.current().pid();
  }
}
