package io.kernelbind;

/**
 * All that decides what a driver builds.
 *
 * @param alignment what the kernels may assume of a pointer argument's address
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed once made.
record Code(Form form, byte[] bytes, String options, int alignment) {
  /** The order is shared with the native library. */
  enum Form {
    SOURCE,
    BINARY,
    SPIRV
  }
}
