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
  /** Opens that many bindings at once, calls each, and disposes of them. */
  BINDINGS("");

  /** Follows the contender's title in a report. */
  final String remark;

  Task(String remark) {
    this.remark = remark;
  }
}
