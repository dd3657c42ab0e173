package io.kernelbind.samples.service;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.kernelbind.KernelbindException;
import io.kernelbind.Profile;
import io.kernelbind.Range;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /price} and {@code /profile} on loopback. All its threads share one binding. */
final class Server implements AutoCloseable {
  private final Pricer pricer;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newFixedThreadPool(64);
  private Profile lastLook;

  Server(Pricer pricer, int port, boolean isolated) throws IOException {
    // Otherwise each answer waits 40 ms between its headers and its body.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    this.pricer = pricer;
    this.lastLook = pricer.profile();
    this.http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1024);
    http.createContext("/price", exchange -> answer(exchange, () -> price(exchange)));
    http.createContext("/profile", exchange -> answer(exchange, this::profileSinceLastLook));
    if (isolated) {
      http.createContext(
          "/fault", exchange -> answer(exchange, () -> "" + pricer.fault(Range.of(1), 1L << 45)));
    }
    http.setExecutor(threads);
    http.start();
  }

  String address() {
    return "http://localhost:" + http.getAddress().getPort();
  }

  private String price(HttpExchange exchange) {
    Map<String, String> query =
        new HashMap<>(Map.of("years", "1", "volatility", "0.2", "rate", "0.05"));
    for (String pair : Objects.toString(exchange.getRequestURI().getQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], parts[parts.length - 1]);
    }
    return Float.toString(
        (float)
            pricer.price(
                number(query, "spot", 1_000_000),
                number(query, "strike", 1_000_000),
                number(query, "years", 30),
                number(query, "volatility", 2),
                number(query, "rate", 1)));
  }

  private static float number(Map<String, String> query, String name, int most) {
    String text = query.getOrDefault(name, "");
    if (!text.matches("[0-9]*[.]?[0-9]+") || Float.parseFloat(text) > most) {
      throw new IllegalArgumentException(name + " must be a number from 0 to " + most);
    }
    return Float.parseFloat(text);
  }

  private synchronized String profileSinceLastLook() {
    Profile now = pricer.profile();
    Profile recent = now.since(lastLook);
    lastLook = now;
    return recent.toString();
  }

  private static void answer(HttpExchange exchange, Supplier<String> work) throws IOException {
    int status = HTTP_OK;
    String text;
    try {
      text = work.get();
    } catch (IllegalArgumentException | KernelbindException e) {
      status = e instanceof KernelbindException ? HTTP_INTERNAL_ERROR : HTTP_BAD_REQUEST;
      text = e.getMessage();
    }
    byte[] body = (text + "\n").getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdown();
  }
}
