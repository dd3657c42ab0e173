package io.kernelbind.internal.lifetime;

import org.jspecify.annotations.Nullable;

/** The device memory that one array or batch holds, on behalf of the thread that took it. */
public final class Holding {
  private MemoryHolders.@Nullable Holder holder;
  private long bytes;

  synchronized void add(MemoryHolders.Holder holder, long bytes) {
    this.holder = holder;
    this.bytes += bytes;
  }

  /** Says whether more may be added, so that threads which began later leave room for it. */
  public synchronized void expectMore(boolean more) {
    if (holder != null) {
      holder.hasOpenBatch = more;
    }
  }

  /** To be called once the memory is free, by any thread and any number of times. */
  public synchronized void release() {
    MemoryHolders.Holder from = holder;
    holder = null;
    if (from != null) {
      from.giveBack(bytes);
    }
  }
}
