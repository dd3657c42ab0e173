package io.kernelbind.tuner;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SearchTest {
  /** A bowl with ripples and a region of failures, in which few choices are near the best. */
  private static double cost(Choice choice, long seed) {
    var random = new Random(seed);
    double cost = 1 + 0.1 * new Random(seed * 31 + choice.hashCode() * 7919L).nextDouble();
    for (int place : choice.places) {
      cost *= 1 + 0.25 * Math.abs(place - random.nextInt(4));
    }
    return choice.places[0] + choice.places[1] == 6 ? Double.POSITIVE_INFINITY : cost;
  }

  @Test
  void aQuarterOfTheTrialsComesNearTheBest() {
    var space =
        new Space(List.of("A", "B", "C", "D"), Collections.nCopies(4, List.of("1", "2", "4", "8")));
    List<Choice> choices =
        space.combinations().map(places -> new Choice(Program.of(""), space, places)).toList();
    for (long seed : new Random(3).longs(10).toArray()) {
      var search = new Search(choices, new Random(1));
      List<Tuning.Trial> tried = new ArrayList<>();
      while (tried.size() < choices.size() / 4) {
        Choice next = search.next(tried);
        double cost = cost(next, seed);
        tried.add(new Tuning.Trial(next, cost, Double.isFinite(cost) ? null : "refused"));
      }
      double best = choices.stream().mapToDouble(choice -> cost(choice, seed)).min().orElseThrow();
      assertThat(tried).anyMatch(trial -> trial.nanos <= 1.05 * best);
      assertThat(tried.stream().map(Tuning.Trial::choice)).doesNotHaveDuplicates();
    }
  }
}
