package tables;

public final class Units {
  private static final float[] GRAMS = {1000, 28.25f};

  public static float grams(int unit) {
    return GRAMS[unit];
  }
}
