package io.kernelbind.internal.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.memory.ArrayType;
import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The table finds what a look at every use would. */
class FootprintTest {
  private record Used(Footprint by, Region region, boolean written) {}

  private static final Footprint.Owner NOBODY =
      new Footprint.Owner() {
        @Override
        public long ticket() {
          return 0;
        }

        @Override
        public boolean canBeFollowedIn(Mode mode) {
          return false;
        }

        @Override
        public void handOver(Region region) {
          throw new AssertionError("nothing is handed over here");
        }
      };

  @Test
  void findsEveryConflictAndNoOther() {
    var random = new Random(13);
    int[][] arrays = {new int[1000], new int[1000]};
    var all = new ArrayList<Used>();
    int found = 0;
    for (int round = 0; round < 3000; round++) {
      int from = random.nextInt(1000);
      int length = Math.min(1000 - from, random.nextInt(1 << random.nextInt(10)));
      Region region =
          ArrayType.of(int[].class, null).region(arrays[random.nextInt(2)], from, length);
      boolean written = random.nextInt(4) == 0;
      List<Footprint> expected =
          all.stream()
              .filter(it -> (written || it.written) && it.region.overlaps(region))
              .map(Used::by)
              .toList();
      assertThat(Footprint.conflicts(region, written))
          .map(Footprint.Use::footprint)
          .containsExactlyInAnyOrderElementsOf(expected);
      found += expected.size();

      var footprint = new Footprint(NOBODY);
      footprint.add(region, written);
      all.add(new Used(footprint, region, written));
      if (all.size() > 50) {
        all.remove(random.nextInt(all.size())).by.clear();
      }
    }
    all.forEach(it -> it.by.clear());
    assertThat(found).isPositive();
    assertThat(Footprint.conflicts(Region.of(arrays[0]), true)).isEmpty();
  }
}
