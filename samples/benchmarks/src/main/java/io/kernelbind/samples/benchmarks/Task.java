package io.kernelbind.samples.benchmarks;

/** What a contender is asked to do. Each comes with one number, its size. */
enum Task {
  /** Doubles that many floats, from and to the same ordinary memory each time. */
  CALL(""),
  /** The same, with arrays that the library has never seen. Making them is not timed. */
  FRESH_CALL(""),
  /** The same, on data that stays on the device. */
  RESIDENT_CALL(""),
  /** The same, on host arrays. */
  HOST_CALL(", host arrays"),
  /** Several such calls on different host arrays, each waited for. */
  HOST_CALLS(", one by one"),
  /** The same calls, all started and then all waited for. */
  BACKGROUND_CALLS(", in the background"),
  /** Binds, doubles that many floats, and disposes. */
  BIND(""),
  /** That many threads transform frames, with a new binding and new arrays for each. */
  FRAME_REBOUND(""),
  /** The same, but each thread keeps its binding and its arrays. */
  FRAME_REUSED(""),
  /** The same, but each thread keeps only its binding. */
  FRAME_FRESH(""),
  /** As {@link #FRAME_REUSED}, in a batch, with the middle array on the device. */
  FRAME_BATCHED(", batched"),
  /** That many threads share a binding, and each makes the same number of calls. */
  THREADS(""),
  /** That many threads make small calls on one binding. LWJGL's share a queue and each wait. */
  CLIENTS(""),
  /** The same, with a binding for each thread. */
  BOUND_CLIENTS(", a binding each"),
  /** As {@link #CLIENTS}, on virtual threads. */
  VIRTUAL_CLIENTS(", virtual threads"),
  /** As {@link #CLIENTS}, for one thread. */
  LONE_CLIENT(", one thread"),
  /** Builds a {@link LargeSource} of that size, which only the driver has cached. */
  LOAD(""),
  /** As {@link #CALL}, with the range implied. */
  OVER_CALL(", @Over"),
  /** As {@link #CALL}, as an expression that returns a new array. */
  EACH_CALL(", @Each"),
  /** As {@link #RESIDENT_CALL}, as an expression. */
  RESIDENT_EACH(", @Each"),
  /** Sums that many floats that stay on the device. */
  RESIDENT_SUM(", @Reduce"),
  /** Copies that many floats on the device. */
  RESIDENT_COPY(", a copy"),
  /** Doubles that many floats with a parallel stream. */
  STREAM_EACH("Parallel stream"),
  /** Sums them with one. */
  STREAM_SUM("Parallel stream"),
  /** As {@link #CALL}, with both arrays split. */
  SPLIT_CALL(", split"),
  /** The same on host arrays. */
  SPLIT_HOST_CALL(", split host arrays"),
  /** The same on two segments of that many floats. */
  SPLIT_SEGMENTS(", split"),
  /** The same, under a budget of 256 MiB. */
  BUDGETED_SEGMENTS(", split within 256 MiB"),
  /** A long kernel on that many floats. */
  ONE_DEVICE(", one device"),
  /** The same, shared by all the devices of the same kind. */
  ALL_DEVICES(", all such devices"),
  /** Each runs an algorithm on that many random floats that stay on the device. */
  SUM(", sum"),
  MIN(", min"),
  SCAN(", scan"),
  HISTOGRAM(", 256 bins"),
  FILTER(", filter"),
  SORT(", sort"),
  SORT_PAIRS(", sort of pairs"),
  BY_KEY(", sums by 1,000 keys"),
  MEDIAN(", median"),
  ROW_SUMS(", sums of 1,024 rows"),
  /** A step of conjugate gradients on that many unknowns. */
  GRADIENTS(", conjugate gradients"),
  /** The same on a Java array. */
  ARRAY_SCAN(", scan of a Java array"),
  ARRAY_FILTER(", filter of a Java array"),
  ARRAY_SORT(", sort of a Java array"),
  /** The same with what the JDK has. */
  JDK_SCAN("A loop"),
  JDK_FILTER("A loop"),
  JDK_SORT("Arrays.parallelSort"),
  /** Each runs the {@link Transform} with that number: on the device, or on a Java array. */
  FFT(", FFT"),
  ARRAY_FFT(", FFT of a Java array"),
  JTRANSFORMS_FFT("JTransforms"),
  /** Blurs a square of that side, which stays on the device, with a Gaussian of sigma 3. */
  GAUSSIAN_BLUR(", Gaussian blur"),
  /** As {@link #CALL}, with the kernel in Java. */
  JAVA_CALL("Java"),
  /** Each runs the {@link Classic} with that number, on data that stays on the device. */
  JAVA_CLASSIC("Java"),
  C_CLASSIC("C, Java's float rules"),
  FAST_JAVA_CLASSIC("Java, fastMath"),
  FAST_C_CLASSIC("C, fast relaxed math"),
  /** Translates a {@link LargeClass} of that many lines. */
  TRANSLATE("In a warm JVM"),
  /** The same, as the first thing that a JVM does once it has opened the device. */
  COLD_TRANSLATE("In a cold JVM"),
  /** As {@link #CALL}, as a lambda. It runs on the device, on the JVM, or in a stream. */
  LAMBDA_CALL("Lambda"),
  JVM_CALL("Lambda, onJvm"),
  STREAM_CALL("Parallel stream"),
  /** The same as a subclass of Aparapi's {@code Kernel}. */
  KERNEL_CALL(", Kernel"),
  /** The same with a new kernel for each call, which is then disposed of. */
  FRESH_KERNEL(", Kernel"),
  /** The same as the first call of a JVM. */
  FIRST_KERNEL(", Kernel"),
  /** Runs the {@link Classic} with that number as such a subclass, in explicit mode. */
  KERNEL_CLASSIC(", Kernel"),
  /** As {@link #RESIDENT_EACH} and {@link #RESIDENT_SUM}, as lambdas on arrays that are kept. */
  KEPT_EACH("Lambda, kept"),
  KEPT_SUM("Lambda, kept"),
  /** Each runs the {@link Classic} with that ordinal, as a lambda on Java arrays. */
  LAMBDA_CLASSIC("Lambda"),
  JVM_CLASSIC("Lambda, onJvm"),
  STREAM_CLASSIC("Parallel stream"),
  /** Prices an option by Monte Carlo, on that many paths. */
  LAMBDA_PATHS("Lambda"),
  STREAM_PATHS("Parallel stream"),
  /** Prices that many options by a formula, on Java arrays. */
  LAMBDA_OPTIONS("Lambda"),
  STREAM_OPTIONS("Parallel stream"),
  /** Opens that many bindings at once, calls each, and disposes of them. */
  BINDINGS("");

  /** Follows the contender's title in a report, or replaces it if it begins with a word. */
  final String remark;

  Task(String remark) {
    this.remark = remark;
  }
}
