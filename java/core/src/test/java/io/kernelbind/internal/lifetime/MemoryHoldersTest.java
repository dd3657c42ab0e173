package io.kernelbind.internal.lifetime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.internal.lifetime.MemoryHolders.Holder;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryHoldersTest {
  @Test
  void whatALaterThreadIsAlreadyTakingCountsAgainstTheRoom() throws Exception {
    var holders = new MemoryHolders(() -> 10);
    List<ExecutorService> threads =
        Stream.generate(Executors::newSingleThreadExecutor).limit(3).toList();
    try {
      Holder first = threads.get(0).submit(() -> holders.announce(1)).get();
      Holder second = threads.get(1).submit(() -> holders.announce(1)).get();
      Holder third = threads.get(2).submit(() -> holders.announce(3)).get();
      second.hasOpenBatch = true;
      second.settle(true);

      Future<Holder> more = threads.get(1).submit(() -> holders.announce(1));
      assertThatThrownBy(() -> more.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
      first.settle(false);
      third.settle(false);
      more.get(5, SECONDS).settle(true);
    } finally {
      threads.forEach(ExecutorService::shutdown);
    }
  }
}
