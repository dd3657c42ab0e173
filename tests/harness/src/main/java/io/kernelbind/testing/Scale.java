package io.kernelbind.testing;

/** Chooses between the everyday counts and those of {@code ./dev test --full}. */
public final class Scale {
  private Scale() {}

  public static boolean isFull() {
    return Boolean.getBoolean("test.full");
  }

  public static int of(int everyday, int full) {
    return isFull() ? full : everyday;
  }
}
