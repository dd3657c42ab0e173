package io.kernelbind.algorithms;

/** The types of element that the algorithms take. Of two for one array, the first is the usual. */
enum Element {
  INT(int[].class, "int", 4),
  LONG(long[].class, "long", 8),
  FLOAT(float[].class, "float", 4),
  DOUBLE(double[].class, "double", 8),
  SHORT(short[].class, "short", 2),
  CHAR(char[].class, "ushort", 2),
  BYTE(byte[].class, "char", 1),
  UINT(int[].class, "uint", 4),
  ULONG(long[].class, "ulong", 8),
  USHORT(short[].class, "ushort", 2),
  UBYTE(byte[].class, "uchar", 1);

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

  boolean isSigned() {
    return inC.charAt(0) != 'u';
  }

  /** The same bits with no sign, for integers. */
  Element unsigned() {
    return switch (this) {
      case INT -> UINT;
      case LONG -> ULONG;
      case SHORT -> USHORT;
      case BYTE -> UBYTE;
      default -> this;
    };
  }

  /** The type of a sum. */
  Element sum() {
    return isFloating() ? this : ULONG;
  }

  /** The type of the kernels' {@code keyOf}. */
  Element key() {
    return bytes == 8 ? ULONG : UINT;
  }

  /** The inverse of {@code keyOf}, as an {@code Integer} if that holds every element. */
  Number fromKey(long key) {
    long top = 1L << (8 * bytes - 1);
    long value = (key & (2 * top - 1)) - (isSigned() ? top : 0);
    return switch (this) {
      case FLOAT ->
          (Number) Float.intBitsToFloat((int) key < 0 ? (int) key ^ Integer.MIN_VALUE : ~(int) key);
      case DOUBLE -> (Number) Double.longBitsToDouble(key < 0 ? key ^ Long.MIN_VALUE : ~key);
      case LONG, ULONG, UINT -> (Number) value;
      default -> (Number) (int) value;
    };
  }
}
