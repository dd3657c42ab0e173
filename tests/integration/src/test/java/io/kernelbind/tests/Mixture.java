package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** The three arrays of a {@link Mixer}'s calls, and what they should hold. For one thread. */
final class Mixture {
  /** No two calls are alike, so what an earlier one left in pooled memory is never right. */
  private static final AtomicInteger SALTS = new AtomicInteger();

  final int[] in;
  final int[] out;
  final int[] both;
  private final int[][] expected;
  private int salt;

  Mixture(int length) {
    in = new int[length];
    out = new int[length];
    both = new int[length];
    expected = new int[3][length];
    renew();
  }

  /** Fills the same arrays afresh. */
  Mixture renew() {
    salt = SALTS.incrementAndGet();
    int[][] arrays = {in, out, both};
    for (int which = 0; which < 3; which++) {
      for (int i = 0; i < in.length; i++) {
        arrays[which][i] = expected[which][i] = (i + which) * 31 + salt;
      }
    }
    return this;
  }

  Mixture mix(Mixer mixer) {
    return mix(mixer, in, out, both);
  }

  /** Mixes other memory, which stands in for the arrays. */
  Mixture mix(Mixer mixer, Object in, Object out, Object both) {
    mixer.mix(Everyday.over(this.in.length), in, out, both, this.in.length, salt);
    Mixer.model(expected[0], expected[1], expected[2], salt);
    return this;
  }

  CompletableFuture<Void> start(Mixer mixer) {
    return start(mixer, both);
  }

  CompletableFuture<Void> start(Mixer mixer, Object both) {
    Mixer.model(expected[0], expected[1], expected[2], salt);
    return mixer.start(Everyday.over(in.length), in, out, both, in.length, salt);
  }

  void check() {
    assertThat(Arrays.mismatch(in, expected[0])).as("the first wrong input").isEqualTo(-1);
    assertThat(Arrays.mismatch(out, expected[1])).as("the first wrong output").isEqualTo(-1);
    assertThat(Arrays.mismatch(both, expected[2])).as("the first wrong sum").isEqualTo(-1);
  }
}
