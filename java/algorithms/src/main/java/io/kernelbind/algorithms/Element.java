package io.kernelbind.algorithms;

/** The types of element that the algorithms take. */
enum Element {
  BYTE(byte[].class, "uchar", 1),
  INT(int[].class, "int", 4),
  LONG(long[].class, "long", 8),
  FLOAT(float[].class, "float", 4),
  DOUBLE(double[].class, "double", 8);

  @SuppressWarnings("ImmutableEnumChecker") // A Class is immutable.
  final Class<?> arrayType;

  final String inC;
  final int bytes;

  Element(Class<?> arrayType, String inC, int bytes) {
    this.arrayType = arrayType;
    this.inC = inC;
    this.bytes = bytes;
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** The unsigned type of the same size, in OpenCL C. */
  String bitsInC() {
    return bytes == 8 ? "ulong" : "uint";
  }

  /** The inverse of the kernels' {@code keyOf}. */
  Number fromKey(long key) {
    return switch (this) {
      case BYTE -> throw new AssertionError("bytes are only counted");
      case INT -> (Number) ((int) key ^ Integer.MIN_VALUE);
      case LONG -> (Number) (key ^ Long.MIN_VALUE);
      case FLOAT ->
          (Number) Float.intBitsToFloat((int) key < 0 ? (int) key ^ Integer.MIN_VALUE : ~(int) key);
      case DOUBLE -> (Number) Double.longBitsToDouble(key < 0 ? key ^ Long.MIN_VALUE : ~key);
    };
  }
}
