package io.kernelbind;

/** The {@code CL_KERNEL_ARG_*} values of a parameter: empty and zero where the driver has none. */
record RawArgument(String name, String typeName, int address, int access, long qualifiers) {}
