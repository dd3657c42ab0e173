package io.kernelbind;

/**
 * What a driver says of the code that it has built for a lambda.
 *
 * @param maxWorkGroupSize the most items in a work-group
 * @param preferredMultiple work-groups run best in multiples of this many items
 * @param localMemory the bytes of local memory that a work-group of one item takes
 * @param privateMemory the bytes of its own that an item takes at least
 */
public record Limits(
    long maxWorkGroupSize, long preferredMultiple, long localMemory, long privateMemory) {}
