package io.kernelbind.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class LambdasTest {
  private Sandbox sandbox;

  @BeforeEach
  void makeASandbox(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
  }

  private Path job(String members) throws IOException {
    return sandbox.write(
        "p/Job.java",
        "package p; import io.kernelbind.*; import java.util.*; import java.util.function.*;\n"
            + ("class Job {\n" + members + "}\n"));
  }

  @Test
  void eachLambdaThatIsRefusedIsReportedAtItsLine() throws IOException {
    Path file =
        job(
            """
            sealed interface Shape { double area(); }
            record Dot() implements Shape { public double area() { return 0; } }
            record Loud() implements Shape {
              public double area() { System.out.println(); return 1; } // refused
            }
            record Pair(int a, int b) {}
            static class Clock {
              long at(int i) { return System.nanoTime(); } // refused
            }
            final Clock clock = new Clock();
            int count;
            static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } // refused
            static void start(Parallel p) { new Job().run(p, new Shape[0], new int[0], 1L, 2); }
            void run(Parallel p, Shape[] shapes, int[] x, long big, int n) {
              p.forEach(n, i -> x[i] = i);
              p.forEach(n, i -> count++); // refused
              p.sum(n, i -> shapes[i].area());
              p.sumLong(n, Job::fib);
              p.fastMath().sumLong(n, clock::at);
              p.reduce(n, new Pair(0, 0),
                  i -> new Pair(("" + i).length(), x[i]), // refused
                  (l, r) -> { synchronized (x) { return new Pair(l.a, (int) big); } }); // refused
              Runnable later = () -> x[0] = (int) System.currentTimeMillis(); // refused
              switch (n) { case 1, 2, 3 -> count += 1000; default -> count--; }
              switch (n) { case 1, 2000 -> count++; default -> count--; }
              p.batch(() -> p.forEach(n, n, (u, v) -> System.gc())); // refused
              p.forEach(Range.of(n), later);
              p.forEach(n, n > 1
                  ? i -> System.exit(i) // refused
                  : i -> Thread.yield()); // refused
            }
            """);
    List<String> lines = Files.readAllLines(file);

    Sandbox.Result result = sandbox.build().check();

    assertThat(result.errors().stream().map(error -> error.split(": error: ", -1)[0]))
        .as(result.err())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, lines.size())
                .filter(index -> lines.get(index).endsWith("// refused"))
                .mapToObj(index -> file + ":" + (index + 1))
                .toList());
    assertThat(result.status()).isEqualTo(Status.ERRORS);
    assertThat(result.err()).contains(file + ":19: note: called by p.Job.lambda$run$");
    assertThat(sandbox.check("--skip", "p.Job").succeeded()).startsWith("Found no");
  }

  @Test
  void nothingIsReportedThatMayRun() throws IOException {
    job(
        """
        static class Logged { double at(int i) { System.out.println(i); return i; } }
        static class Quiet extends Logged { @Override double at(int i) { return i; } }
        public static class ForOthers { double at(int i) { return System.nanoTime(); } }
        static class Late { static final double[] TABLE = new double[Integer.getInteger("none")]; }
        record Pair(int a, int b) {}
        static Logged chosen = new Logged();
        static void run(Parallel p, Logged f, ForOthers g, IntToDoubleFunction h, Object o, int n) {
          float[][] rows = new float[n][];
          Pair[] pairs = new Pair[n];
          List<Float> list = new ArrayList<>();
          p.sum(n, i -> f.at(i));
          p.sum(n, f::at);
          p.sum(n, i -> g.at(i));
          p.sum(n, i -> chosen.at(i));
          p.sum(n, h::applyAsDouble);
          p.sum(n, h);
          p.sum(n, i -> o.hashCode() + list.get(i));
          p.sum(n, i -> Late.TABLE[i]);
          p.sum(n, Math::sin);
          p.sum(n, i -> new SplittableRandom(i).nextGaussian() + (i > 0 ? rows[i] : rows[0]).length);
          p.forEach(n, i -> pairs[i] = new Pair(i, rows[i].length));
          Object[] boxes = pairs;
          p.forEach(n, i -> boxes[i] = new Pair(i, i));
          p.reduce(n, 0, Integer::valueOf, Math::max);
          p.reduce(n, new Pair(0, 0), i -> pairs[i], (l, r) -> l.a > r.a ? l : new Pair(r.a, l.b));
          p.batch(() -> System.out.println("on the host"));
          IntConsumer body = i -> rows[i][0]++;
          if (n == 0) {
            body = i -> System.out.println(i);
            body.accept(0);
            return;
          }
          p.forEach(n, body);
        }
        """);

    Sandbox.Result result = sandbox.build().check("--fail-on-warning");

    assertThat(result.succeeded()).startsWith("Checked 0 interfaces, 15 lambdas and");
    assertThat(result.err()).isEmpty();
  }
}
