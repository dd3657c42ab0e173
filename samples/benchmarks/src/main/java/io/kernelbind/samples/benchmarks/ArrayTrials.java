package io.kernelbind.samples.benchmarks;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tasks on Java arrays, written once for every library that binds an interface. */
final class ArrayTrials {
  /** An interface that is bound. */
  interface Bound {
    /** Returns the call, so that making its range is not timed. */
    Runnable twice(float[] x, float[] y, int group);

    void transform(Frame frame);

    void dispose();
  }

  /** The arrays of one frame. */
  static final class Frame {
    final int[] pixels = new int[Frames.SAMPLES];
    final float[] basis = Frames.basis();
    final float[] mid = new float[Frames.SAMPLES];
    final int[] terms = new int[Frames.SAMPLES];
  }

  private static final int SMALL = 1024;
  private static final int CALLS_PER_THREAD = 100;

  private final Supplier<Bound> binder;

  ArrayTrials(Supplier<Bound> binder) {
    this.binder = binder;
  }

  Trial open(Task task, int size) {
    return switch (task) {
      case CALL -> call(size);
      case FRESH_CALL -> freshCall(size);
      case BIND -> bind(size);
      case FRAME_REBOUND -> Frames.trial(size, 2, () -> encoder(null, null));
      case FRAME_REUSED ->
          Frames.trial(size, Frames.ROUND, () -> encoder(binder.get(), new Frame()));
      case FRAME_FRESH -> Frames.trial(size, Frames.ROUND, () -> encoder(binder.get(), null));
      case THREADS -> threads(size);
      case CLIENTS, LONE_CLIENT -> clients(size, 1, false);
      case BOUND_CLIENTS -> clients(size, size, false);
      case VIRTUAL_CLIENTS -> clients(size, 1, true);
      case BINDINGS -> bindings(size);
      default -> throw new IllegalArgumentException(task + " is not a task on Java arrays");
    };
  }

  private Trial call(int length) {
    Bound bound = binder.get();
    Pair pair = new Pair(length);
    Runnable call = bound.twice(pair.x, pair.y, Library.GROUP);
    return new Trial(
        1,
        call,
        () -> {
          Doubling.verify(FloatBuffer.wrap(pair.x), FloatBuffer.wrap(pair.y), call);
          bound.dispose();
        });
  }

  private Trial freshCall(int length) {
    Bound bound = binder.get();
    Pair pair = new Pair(length);
    return new Trial(
        1,
        pair::renew,
        () -> bound.twice(pair.x, pair.y, Library.GROUP).run(),
        () -> {
          pair.check();
          bound.dispose();
        });
  }

  private Trial bind(int length) {
    Pair pair = new Pair(length);
    Runnable cycle =
        () -> {
          Bound bound = binder.get();
          bound.twice(pair.x, pair.y, 64).run();
          bound.dispose();
        };
    return new Trial(
        1, cycle, () -> Doubling.verify(FloatBuffer.wrap(pair.x), FloatBuffer.wrap(pair.y), cycle));
  }

  private Trial threads(int count) {
    Bound bound = binder.get();
    List<Pair> pairs = Stream.generate(() -> new Pair(64 * SMALL)).limit(count).toList();
    List<Runnable> jobs = new ArrayList<>();
    for (Pair pair : pairs) {
      Runnable call = bound.twice(pair.x, pair.y, Library.GROUP);
      jobs.add(
          () -> {
            for (int i = 0; i < CALLS_PER_THREAD; i++) {
              call.run();
              Pulse.beat();
            }
          });
    }
    var crew = new Crew(jobs);
    return new Trial(
        1,
        crew::round,
        () -> {
          crew.close();
          pairs.forEach(Pair::check);
          bound.dispose();
        });
  }

  private Trial clients(int threads, int bindings, boolean virtual) {
    List<Bound> bound = Stream.generate(binder).limit(bindings).toList();
    List<Pair> pairs = Stream.generate(() -> new Pair(Clients.LENGTH)).limit(threads).toList();
    List<Runnable> calls = new ArrayList<>();
    for (Pair pair : pairs) {
      Runnable call = bound.get(calls.size() % bindings).twice(pair.x, pair.y, Library.GROUP);
      calls.add(() -> Doubling.stepAndCheck(pair.x, pair.y, call));
    }
    return Clients.trial(
        calls,
        virtual,
        () -> {
          pairs.forEach(Pair::check);
          bound.forEach(Bound::dispose);
        });
  }

  private Trial bindings(int count) {
    List<Pair> pairs = Stream.generate(() -> new Pair(SMALL)).limit(count).toList();
    Runnable work =
        () -> {
          List<Bound> open = new ArrayList<>();
          for (Pair pair : pairs) {
            Bound bound = binder.get();
            open.add(bound);
            bound.twice(pair.x, pair.y, Library.GROUP).run();
            Pulse.beat();
          }
          open.forEach(Bound::dispose);
        };
    return new Trial(1, work, () -> pairs.forEach(Pair::check));
  }

  /** Whichever of the two is null is made anew for each frame. */
  private Frames.Encoder encoder(@Nullable Bound keptBinding, @Nullable Frame keptFrame) {
    return new Frames.Encoder() {
      @Override
      public IntUnaryOperator encode(int[] video, int offset) {
        Bound bound = keptBinding != null ? keptBinding : binder.get();
        Frame frame = keptFrame != null ? keptFrame : new Frame();
        System.arraycopy(video, offset, frame.pixels, 0, Frames.SAMPLES);
        bound.transform(frame);
        if (keptBinding == null) {
          bound.dispose();
        }
        return index -> frame.terms[index];
      }

      @Override
      public void dispose() {
        if (keptBinding != null) {
          keptBinding.dispose();
        }
      }
    };
  }

  /** The input and output of {@code twice}. */
  private static final class Pair {
    float[] x;
    float[] y;

    Pair(int length) {
      x = Doubling.input(length);
      y = new float[length];
    }

    void renew() {
      x = x.clone();
      x[x.length / 2]++;
      y = new float[y.length];
    }

    void check() {
      Doubling.check(x, y);
    }
  }
}
