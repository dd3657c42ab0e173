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
  /** Opens that many bindings at once, calls each, and disposes of them. */
  BINDINGS("");

  /** Follows the contender's title in a report. */
  final String remark;

  Task(String remark) {
    this.remark = remark;
  }
}
