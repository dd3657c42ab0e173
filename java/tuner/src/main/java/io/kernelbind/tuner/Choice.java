package io.kernelbind.tuner;

import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One value for each define and local size that is varied. An immutable value. */
public final class Choice {
  /** The names under which local sizes stand beside the defines. No macro can have them. */
  static final List<String> LOCAL = List.of("local.x", "local.y", "local.z");

  private final Program base;
  private final Space space;

  /** For each of the space's parameters, the place of its value. */
  final int[] places;

  Choice(Program base, Space space, int[] places) {
    this.base = base;
    this.space = space;
    this.places = places;
  }

  /** The value of a define that is a number, or of {@code local.x}, {@code .y} or {@code .z}. */
  public int get(String name) {
    return Integer.parseInt(text(name));
  }

  /** The value of a define, as it is written in the source. */
  public String text(String name) {
    int index = space.names().indexOf(name);
    if (index < 0) {
      throw new IllegalArgumentException("Choice: " + name + " is not one of " + space.names());
    }
    return space.values().get(index).get(places[index]);
  }

  /** The program with these defines, ready to bind. */
  public Program program() {
    Program program = base;
    for (String name : space.names()) {
      program = LOCAL.contains(name) ? program : program.define(name, text(name));
    }
    return program;
  }

  /** A range with this local size, which is 1 in each dimension that is not varied. */
  public Range local(Range range) {
    return range.local(
        LOCAL.stream()
            .limit(range.dimensions())
            .mapToLong(name -> space.names().contains(name) ? get(name) : 1)
            .toArray());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Choice that
        && Arrays.equals(places, that.places)
        && space.equals(that.space)
        && base.equals(that.base);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(places);
  }

  /** Such as {@code TILE=16 local.x=64}. */
  @Override
  public String toString() {
    return space.names().stream()
        .map(name -> name + "=" + text(name))
        .collect(Collectors.joining(" "));
  }
}
