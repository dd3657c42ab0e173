package io.kernelbind;

/** When a command is done with the memory that it is given. */
enum Timing {
  /** Before it returns. */
  CALL,
  /** At the end of the thread's batch. */
  BATCH,
  /** Later, on another thread. */
  BACKGROUND
}
