package io.kernelbind.samples.mjpeg;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Encodes frames on worker threads, and writes them in order.
 *
 * <p>Workspaces go round in a ring. The calling thread gives one its next frame; a worker loads the
 * pixels, calls the kernel and Huffman-codes the result; the calling thread writes that out and
 * gives it another. So memory is bounded, however long the clip.
 */
final class Encoder implements AutoCloseable {
  private final Bindings bindings;
  private final ExecutorService workers;
  private final List<Workspace> ring = new ArrayList<>();

  Encoder(Bindings bindings, int threads, Supplier<Workspace> workspaces) {
    this.bindings = bindings;
    var number = new AtomicInteger();
    workers =
        Executors.newFixedThreadPool(
            threads, work -> new Thread(work, "encoder-" + number.incrementAndGet()));
    try {
      // Spare workspaces keep the workers busy while a slow frame holds up the writing.
      while (ring.size() < threads + threads / 2 + 1) {
        ring.add(workspaces.get());
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Encodes the whole clip, and runs {@code written} after each frame. */
  void encode(Clip clip, AviWriter avi, Runnable written) throws IOException, InterruptedException {
    Queue<Future<ByteBuffer>> underWay = new ArrayDeque<>();
    for (int slot = 0; ; slot = (slot + 1) % ring.size()) {
      if (underWay.size() == ring.size()) {
        avi.write(await(underWay.remove()));
        written.run();
      }
      Workspace workspace = ring.get(slot);
      Clip.Load load = clip.next(workspace::pixels);
      if (load == null) {
        break;
      }
      underWay.add(
          workers.submit(
              () -> {
                load.finish();
                return bindings.encode(workspace);
              }));
    }
    while (!underWay.isEmpty()) {
      avi.write(await(underWay.remove()));
      written.run();
    }
  }

  private static ByteBuffer await(Future<ByteBuffer> jpeg)
      throws IOException, InterruptedException {
    try {
      return jpeg.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException("a frame failed", e.getCause());
    }
  }

  @Override
  public void close() {
    workers.shutdown();
    try {
      workers.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    ring.forEach(Workspace::close);
  }
}
