package io.kernelbind.algorithms;

import io.kernelbind.Device;

/** What an {@link Algorithms} and its views share: the programs, and the algorithms over them. */
final class Engine {
  final Programs programs;
  final Reductions reductions;
  final RowReductions rowReductions;
  final Groups groups;
  final Scans scans;
  final Orders orders;
  final Filters filters;
  final Histograms histograms;

  Engine(Device device, Shape shape, boolean mayWait) {
    programs = new Programs(device, shape, mayWait);
    reductions = new Reductions(programs);
    rowReductions = new RowReductions(programs);
    groups = new Groups(programs);
    scans = new Scans(programs);
    orders = new Orders(programs);
    filters = new Filters(programs);
    histograms = new Histograms(programs);
  }

  /** An array that may be larger than the device. */
  Operand splittable(String label, Object array, boolean unsigned) {
    programs.checkOpen();
    return Operand.of(label, array, unsigned);
  }

  /** Refuses a Java array that could never be on the device all at once. */
  Operand whole(String label, Object array, boolean unsigned) {
    Operand x = splittable(label, array, unsigned);
    if (!x.isOnDevice()) {
      programs.requireRoom(x, x.bytes());
    }
    return x;
  }

  /** Refuses an array whose sums are not of the type that a method's signature promises. */
  static Operand summedAsItself(Operand x, String otherMethod) {
    if (x.element().sum().arrayType != x.element().arrayType) {
      throw x.invalid("holds integers whose sums are longs; call " + otherMethod);
    }
    return x;
  }

  static Operand summedAsLongs(Operand x, String otherMethod) {
    if (x.element().isFloating()) {
      throw x.invalid("holds no integers; call " + otherMethod);
    }
    return x;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signatures say what it is.
  static <R> R typed(Object result) {
    return (R) result;
  }
}
