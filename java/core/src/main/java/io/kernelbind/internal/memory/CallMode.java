package io.kernelbind.internal.memory;

/** How a command is made, which decides when it is done with the memory that it is given. */
public enum CallMode {
  /** Before it returns. */
  DIRECT,
  /** At the end of the thread's batch. */
  BATCH,
  /** Later, on another thread. */
  BACKGROUND
}
