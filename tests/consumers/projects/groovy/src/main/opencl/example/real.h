// The precision of the arithmetic.
typedef float real;
