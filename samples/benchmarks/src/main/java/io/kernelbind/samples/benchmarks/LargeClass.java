package io.kernelbind.samples.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/**
 * A kernel in the manner of a pricing library: records, sealed types, loops and the JDK's maths.
 */
final class LargeClass {
  static final String NAME = "Book";

  private static final String DESK =
      """
      final class Desk# {
        sealed interface Contract {}

        record Call(float strike) implements Contract {}

        record Barrier(float strike, float level) implements Contract {}

        record Market(float spot, float rate, float volatility) {
          Market {
            if (!(volatility >= 0)) {
              throw new IllegalArgumentException("the volatility is " + volatility);
            }
          }

          float step(float price, float dt, float noise) {
            float drift = (rate - 0.5f * volatility * volatility) * dt;
            return price * (float) Math.exp(drift + volatility * (float) Math.sqrt(dt) * noise);
          }
        }

        static float normal(long seed) {
          float sum = -2;
          for (int i = 0; i < 4; i++) {
            seed = (seed ^ (seed >>> 30)) * 0xbf58476d1ce4e5b9L + #;
            sum += (seed >>> 40) * 0x1p-24f;
          }
          return sum * 1.732f;
        }

        static float payoff(Contract contract, float last, float highest) {
          if (contract instanceof Barrier barrier) {
            return highest > barrier.level() ? 0 : Math.max(last - barrier.strike(), 0);
          }
          return Math.max(last - ((Call) contract).strike(), 0);
        }

        static float price(float[] quotes, int path, int steps) {
          Market market = new Market(quotes[3 * #], quotes[3 * # + 1], quotes[3 * # + 2]);
          Contract contract = (path + #) % 3 == 0 ? new Call(100) : new Barrier(90, 140 + #);
          float price = market.spot();
          float highest = price;
          for (int step = 0; step < steps; step++) {
            price = market.step(price, 1f / steps, normal((long) path * steps + step));
            highest = Math.max(highest, price);
          }
          return payoff(contract, price, highest) * (float) Math.exp(-market.rate());
        }
      }

      """;

  private LargeClass() {}

  /** Compiles about that many lines, in steps of 50, into a folder. */
  static void compile(int lines, Path folder) throws IOException {
    var desks = new StringBuilder();
    var calls = new StringBuilder();
    for (int desk = 0; desk < lines / 50; desk++) {
      desks.append(DESK.replace("#", String.valueOf(desk)));
      calls.append("    values[path] += Desk%s.price(quotes, path, steps);\n".formatted(desk));
    }
    String book =
        """
        final class %s {
          @io.kernelbind.KernelMethod
          static void value(float[] quotes, int steps, float[] values) {
            int path = io.kernelbind.Item.globalId(0);
        %s  }
        }
        """
            .formatted(NAME, calls);
    Path source = Files.writeString(folder.resolve(NAME + ".java"), desks + book);
    ToolProvider javac =
        ToolProvider.findFirst("javac").orElseThrow(() -> new IOException("this needs a JDK"));
    if (javac.run(System.out, System.err, "-proc:none", source.toString()) != 0) {
      throw new IOException(source + " does not compile");
    }
  }
}
