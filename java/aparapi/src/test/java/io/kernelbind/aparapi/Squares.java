package io.kernelbind.aparapi;

import com.aparapi.Kernel;

/** Writes the square of each id. */
class Squares extends Kernel {
  int[] out;

  Squares(int length) {
    out = new int[length];
  }

  @Override
  public void run() {
    out[getGlobalId()] = getGlobalId() * getGlobalId();
  }
}
