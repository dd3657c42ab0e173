package io.kernelbind.tuner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witnessed;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class JavaKernelTest {
  @Source(java = JavaKernelTest.class)
  interface Doubler extends Binding {
    void twice(Range range, int[] x);

    @Name("twice")
    CompletableFuture<Void> start(Range range, int[] x);
  }

  private static final Range RANGE = Range.of(64);

  private final int[] x = IntStream.range(0, 64).toArray();

  /** It takes groups of 8 or 16. */
  @KernelMethod
  static void twice(int[] x) {
    if (Item.localSize(0) < 8) {
      throw new UnsupportedOperationException("too few");
    }
    int[] tile = Item.local(int[].class, 16);
    tile[Item.localId(0)] = x[Item.globalId(0)];
    x[Item.globalId(0)] += tile[Item.localId(0)];
  }

  private Tuner<Doubler> tuner() {
    return Tuner.of(Device.best(), Doubler.class).arrays(x);
  }

  @Test
  void findsALocalSizeAndKeepsIt(@TempDir Path folder) {
    Tuner<Doubler> tuner = tuner().localX(8, 16).keepIn(folder.resolve("tuning.txt"));
    Tuning first = tuner.tune((doubler, choice) -> doubler.twice(choice.local(RANGE), x));
    Tuning second = tuner.tune((doubler, choice) -> doubler.twice(choice.local(RANGE), x));

    assertThat(first.trials()).hasSize(2).allMatch(trial -> trial.time().isPresent());
    assertThat(second.best()).isEqualTo(first.best());
    assertThat(second.trials()).isEmpty();
  }

  @Test
  void aSizeAtWhichTheKernelThrowsIsLeftOut() {
    Tuner<Doubler> tuner = tuner().localX(4, 8, 32);
    Tuning plain = tuner.tune((doubler, choice) -> doubler.twice(choice.local(RANGE), x));
    Tuning joined = tuner.tune((doubler, choice) -> doubler.start(choice.local(RANGE), x).join());

    for (Tuning tuning : new Tuning[] {plain, joined}) {
      assertThat(tuning.best()).hasToString("local.x=8");
      assertThat(tuning.toString())
          .containsPattern("local.x=4: .*too few")
          .containsPattern("local.x=32: .*length 16");
    }
  }

  @Test
  void theTrialsOwnMistakeEndsTheSearch() {
    assertThatThrownBy(() -> tuner().localX(8).tune((doubler, choice) -> x[x.length] = 0))
        .isInstanceOf(ArrayIndexOutOfBoundsException.class);
  }

  @Test
  void thereAreNoDefinesToVary() {
    assertThatThrownBy(() -> tuner().define("TILE", 8, 16)).hasMessageContaining("Java");
  }
}
