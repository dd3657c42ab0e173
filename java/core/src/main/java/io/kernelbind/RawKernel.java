package io.kernelbind;

import java.util.List;

/**
 * A kernel as the driver describes it.
 *
 * @param localMemory the bytes that it takes before any argument
 * @param requiredLocal its {@code reqd_work_group_size}, or three zeros
 */
record RawKernel(
    String name,
    List<RawArgument> arguments,
    long maxWorkGroupSize,
    long localMemory,
    List<Long> requiredLocal) {}
