package io.kernelbind.signal;

/** The type of an array's numbers. */
enum Precision {
  FLOAT(float[].class, Float.BYTES, Math.ulp(1f)),
  DOUBLE(double[].class, Double.BYTES, Math.ulp(1d));

  final Class<?> arrayType;
  final int bytes;
  final double epsilon;

  Precision(Class<?> arrayType, int bytes, double epsilon) {
    this.arrayType = arrayType;
    this.bytes = bytes;
    this.epsilon = epsilon;
  }

  /** The type's name, in Java and in C. */
  String typeName() {
    return arrayType.getComponentType().getName();
  }

  /** The nearest number, as a kernel's argument. */
  Object scalar(double value) {
    return this == FLOAT ? (Object) (float) value : (Object) value;
  }

  /** The nearest number, in C. */
  String literal(double value) {
    return this == FLOAT ? Float.toHexString((float) value) + "f" : Double.toHexString(value);
  }

  /** The nearest numbers, in a Java array that may be {@code values} itself. */
  Object array(double[] values) {
    if (this == DOUBLE) {
      return values;
    }
    float[] rounded = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      rounded[i] = (float) values[i];
    }
    return rounded;
  }
}
