package io.kernelbind;

/** A piece of memory that a launch uses, however many of its arguments name it. */
final class Operand {
  final Region region;
  final Access access;

  /** The first argument that names it. */
  final int argument;

  /** The size of an element, for reports. */
  final long stride;

  Operand(Region region, Access access, int argument, long stride) {
    this.region = region;
    this.access = access;
    this.argument = argument;
    this.stride = stride;
  }
}
