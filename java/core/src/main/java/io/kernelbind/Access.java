package io.kernelbind;

/** What a kernel does with a piece of memory. The order is shared with the native library. */
enum Access {
  IN,
  /** The kernel finds zeros. */
  OUT,
  IN_OUT;

  boolean reads() {
    return this != OUT;
  }

  boolean writes() {
    return this != IN;
  }

  /** For memory that is given twice. */
  Access and(Access other) {
    return this == other ? this : IN_OUT;
  }
}
