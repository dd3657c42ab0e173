package io.kernelbind.samples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Collections;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** The clients, in a process of their own. Each sends its next request once it has an answer. */
final class Load {
  private Load() {}

  /** Takes the server's address, the number of clients and the seconds to measure for. */
  public static void main(String[] args) throws ExecutionException, InterruptedException {
    int clients = Integer.parseInt(args[1]);
    double seconds = Double.parseDouble(args[2]);
    System.setProperty("http.maxConnections", args[1]);
    URI uri = URI.create(args[0] + "/price?spot=100&strike=100");
    long start = System.nanoTime() + (long) (seconds * 1e9);
    Callable<LongStream> client = () -> times(uri, start, start + (long) (seconds * 1e9));
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    LongStream.Builder all = LongStream.builder();
    try {
      for (Future<LongStream> times : threads.invokeAll(Collections.nCopies(clients, client))) {
        times.get().forEach(all);
      }
    } finally {
      threads.shutdown();
    }
    long[] nanos = all.build().sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "%s: %,.0f requests a second; median %.2f ms, p99 %.2f ms%n",
        clients == 1 ? "1 client" : clients + " clients",
        nanos.length / seconds,
        nanos[nanos.length / 2] / 1e6,
        nanos[(int) (nanos.length * 0.99)] / 1e6);
  }

  /** The requests before {@code start} only warm both processes up. */
  private static LongStream times(URI uri, long start, long end) throws IOException {
    LongStream.Builder times = LongStream.builder();
    String first = get(uri);
    long sent;
    do {
      sent = System.nanoTime();
      if (!get(uri).equals(first)) {
        throw new IOException("the price changed from " + first);
      }
      if (sent - start >= 0) {
        times.add(System.nanoTime() - sent);
      }
    } while (sent - end < 0);
    return times.build();
  }

  static String get(URI uri) throws IOException {
    try (InputStream body = uri.toURL().openConnection(java.net.Proxy.NO_PROXY).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
