package com.aparapi.internal.kernel;

import io.kernelbind.Atomics;
import java.util.concurrent.atomic.AtomicInteger;

/** The atomics that a {@link com.aparapi.Kernel} inherits. Each returns what the number was. */
public abstract class KernelAtomics extends KernelMaths {
  protected KernelAtomics() {}

  protected int atomicAdd(int[] array, int index, int value) {
    return Atomics.add(array, index, value);
  }

  protected final int atomicGet(AtomicInteger number) {
    return number.get();
  }

  protected final void atomicSet(AtomicInteger number, int value) {
    number.set(value);
  }

  protected final int atomicAdd(AtomicInteger number, int value) {
    return number.getAndAdd(value);
  }

  protected final int atomicSub(AtomicInteger number, int value) {
    return number.getAndAdd(-value);
  }

  protected final int atomicInc(AtomicInteger number) {
    return number.getAndAdd(1);
  }

  protected final int atomicDec(AtomicInteger number) {
    return number.getAndAdd(-1);
  }

  protected final int atomicXchg(AtomicInteger number, int value) {
    return number.getAndSet(value);
  }

  protected final int atomicCmpXchg(AtomicInteger number, int expected, int value) {
    return number.compareAndExchange(expected, value);
  }

  protected final int atomicMin(AtomicInteger number, int value) {
    return number.getAndAccumulate(value, Math::min);
  }

  protected final int atomicMax(AtomicInteger number, int value) {
    return number.getAndAccumulate(value, Math::max);
  }

  protected final int atomicAnd(AtomicInteger number, int value) {
    return number.getAndAccumulate(value, (a, b) -> a & b);
  }

  protected final int atomicOr(AtomicInteger number, int value) {
    return number.getAndAccumulate(value, (a, b) -> a | b);
  }

  protected final int atomicXor(AtomicInteger number, int value) {
    return number.getAndAccumulate(value, (a, b) -> a ^ b);
  }
}
