package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a little scratch memory from one launch to the next, with what the last has left in it. A
 * command to clear or fill it would take as long as a short kernel. Thread-safe.
 */
final class Boards implements AutoCloseable {
  private static final int MOST_IDLE = 16;
  private static final long LEAST_WORDS = 512;
  private static final long MOST_WORDS = 1 << 15;

  /** It starts as zeros, and one thread has it at a time. */
  static final class Board {
    final DeviceArray<long[]> words;

    /**
     * Counts its uses from 1, so that a launch can tell its own words from those of earlier ones.
     */
    int mark;

    /** Whatever its user notes of what it holds. */
    @Nullable Object contents;

    Board(DeviceArray<long[]> words) {
      this.words = words;
    }
  }

  private final Queue<Board> idle = new ArrayBlockingQueue<>(MOST_IDLE);
  private final Scope scope;
  private volatile boolean keeps;

  Boards(Scope scope, boolean keeps) {
    this.scope = scope;
    this.keeps = keeps;
  }

  /**
   * Lends a board of at least so many words for some launches, which need only be queued: the
   * device puts a later use after them. If the first is refused for its memory's state, it is made
   * again.
   */
  void lend(long words, Consumer<Board> launch) {
    Board kept = idle.poll();
    if (kept != null && kept.words.length() >= words) {
      try {
        use(kept, launch);
        return;
      } catch (IllegalStateException refused) {
        // A batch that failed later may have spoilt it. Any other cause shows again below.
      }
    } else if (kept != null) {
      kept.words.dispose();
    }
    use(new Board(scope.allocate(long[].class, Math.max(LEAST_WORDS, words))), launch);
  }

  private void use(Board board, Consumer<Board> launch) {
    boolean isKept = false;
    try {
      board.mark++;
      launch.accept(board);
      isKept =
          board.mark < Integer.MAX_VALUE && board.words.length() <= MOST_WORDS && idle.offer(board);
    } finally {
      if (!isKept) {
        board.words.dispose();
      }
    }
    if (!keeps) {
      close();
    }
  }

  @Override
  public void close() {
    keeps = false;
    for (Board board = idle.poll(); board != null; board = idle.poll()) {
      board.words.dispose();
    }
  }
}
