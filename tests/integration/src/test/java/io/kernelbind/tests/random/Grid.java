package io.kernelbind.tests.random;

import io.kernelbind.Range;

/** A range whose groups lie along its width. With a height of 1 it has one dimension. */
record Grid(int width, int height, int groupSize, int offset) {
  Range range() {
    return height == 1
        ? Range.of(width).local(groupSize).offset(offset)
        : Range.of(width, height).local(groupSize, 1).offset(offset, 0);
  }
}
