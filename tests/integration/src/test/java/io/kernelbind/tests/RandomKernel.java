package io.kernelbind.tests;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/**
 * A kernel with a random signature, and the same computation in plain Java. Each item hashes all
 * that it is given, and writes the hash to every output.
 */
record RandomKernel(String name, List<Slot> slots) {
  static final int GROUP = 16;

  enum Role {
    SCALAR("%s"),
    LOCAL("local %s*"),
    CONSTANT("constant %s*"),
    CONST("global const %s*"),
    READ("global %s*"),
    WRITTEN("global %s*");

    private final String declaration;

    Role(String declaration) {
      this.declaration = declaration;
    }
  }

  /** A parameter. A pointer may point to vectors, which the kernel reads lane by lane. */
  record Slot(Role role, Primitive type, int lanes) {}

  static RandomKernel of(String name, List<Primitive> types, Random random) {
    var slots = new ArrayList<Slot>();
    for (int count = 1 + random.nextInt(12); slots.size() < count; ) {
      Role role = random.nextInt(4) == 0 ? Role.WRITTEN : pick(List.of(Role.values()), random);
      // A type that comes again lets memory be passed twice.
      Primitive type =
          slots.isEmpty() || random.nextBoolean()
              ? pick(types, random)
              : pick(slots, random).type();
      int lanes = role == Role.SCALAR || random.nextInt(3) > 0 ? 1 : 2 << random.nextInt(4);
      if (role != Role.CONSTANT || slots.stream().filter(slot -> slot.role == role).count() < 3) {
        slots.add(new Slot(role, type, lanes));
      }
    }
    return new RandomKernel(name, slots);
  }

  static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** After the slots come the number of items, and the length of each slot's memory. */
  String source() {
    var parameters = new StringJoiner(", ");
    var reads = new StringBuilder();
    var writes = new StringBuilder();
    for (int p = 0; p < slots.size(); p++) {
      Slot slot = slots.get(p);
      String type = slot.type + (slot.lanes == 1 ? "" : "" + slot.lanes);
      parameters.add(slot.role.declaration.formatted(type) + " p" + p);
      String element = "((%s) p%d)".formatted(slot.role.declaration.formatted(slot.type), p);
      reads.append(
          switch (slot.role) {
            case SCALAR -> "  hash = 31 * hash + (long) p%d;\n".formatted(p);
            case LOCAL ->
                "  %1$s[l] = %2$d; hash = 31 * hash + (long) %1$s[l];\n".formatted(element, p);
            default ->
                "  if (i < lengths[%d]) hash = 31 * hash + (long) %s[i];\n".formatted(p, element);
          });
      if (slot.role == Role.WRITTEN) {
        String mask = slot.type.isFloating() ? " & 0xFFFF" : "";
        writes.append(
            "  if (i < lengths[%1$d]) %2$s[i] = (hash + %1$d)%3$s;\n".formatted(p, element, mask));
      }
    }
    return """
    kernel void %s(%s, int items, global const int* lengths) {
      int i = get_global_id(0), l = get_local_id(0);
      if (i >= items) return;
      ulong hash = i;
    %s%s}
    """
        .formatted(name, parameters, reads, writes);
  }

  /** A scalar is the first of its values. Memory that is passed twice is the same array. */
  void run(int items, long[][] values) {
    for (int i = 0; i < items; i++) {
      long hash = i;
      for (int p = 0; p < slots.size(); p++) {
        hash =
            switch (slots.get(p).role) {
              case SCALAR -> 31 * hash + values[p][0];
              case LOCAL -> 31 * hash + p;
              default -> i < values[p].length ? 31 * hash + values[p][i] : hash;
            };
      }
      for (int p = 0; p < slots.size(); p++) {
        if (slots.get(p).role == Role.WRITTEN && i < values[p].length) {
          values[p][i] = slots.get(p).type.narrow(hash + p);
        }
      }
    }
  }
}
