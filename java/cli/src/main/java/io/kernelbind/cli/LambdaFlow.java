package io.kernelbind.cli;

import io.kernelbind.Parallel;
import io.kernelbind.cli.ClassFile.Member;
import java.lang.constant.MethodTypeDesc;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Follows the lambdas that one method makes to its calls of {@link Parallel}, through the stack and
 * the local variables. It reads each instruction once, and forgets what it cannot be sure of.
 */
final class LambdaFlow {
  static final String PARALLEL = Parallel.class.getName().replace('.', '/');

  private static final Set<String> RUNNERS = Set.of("forEach", "sum", "sumLong", "reduce");

  /** By opcode, the length of an instruction, or 0 if that varies. */
  private static final String LENGTHS =
      "1111111111111111232332222211111111111111111111111111112222211111"
          + "1111111111111111111111111111111111111111111111111111111111111111"
          + "1111311111111111111111111333333333333333320011111133333335532311"
          + "3311043355";

  private static final int ALOAD = 25;
  private static final int ALOAD_0 = 42;
  private static final int ASTORE = 58;
  private static final int ASTORE_0 = 75;
  private static final int POP = 87;
  private static final int DUP = 89;
  private static final int IINC = 132;
  private static final int IFEQ = 153;
  private static final int GOTO = 167;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int GETSTATIC = 178;
  private static final int GETFIELD = 180;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKESTATIC = 184;
  private static final int INVOKEDYNAMIC = 186;
  private static final int CHECKCAST = 192;
  private static final int WIDE = 196;
  private static final int IFNULL = 198;
  private static final int IFNONNULL = 199;

  /** What was stored, and the offset at which a path that goes round the store joins. */
  private record Stored(List<Member> lambdas, int until) {}

  private final ClassFile file;
  private final ByteBuffer code;
  private final Set<Member> given = new LinkedHashSet<>();

  /** The top of the stack, as far as it is known. Each value is the lambdas that it may be. */
  private final Deque<List<Member>> stack = new ArrayDeque<>();

  private final Map<Integer, Stored> locals = new HashMap<>();

  /** The targets of jumps, with the lambdas that those bring on top of the stack. */
  private final TreeMap<Integer, List<Member>> joins = new TreeMap<>();

  private LambdaFlow(ClassFile file, ClassFile.Code method) {
    this.file = file;
    this.code = method.instructions();
    method.handlers().forEach(this::join);
  }

  /** The methods behind the lambdas that a method gives to be run. */
  static Set<Member> of(ClassFile file, ClassFile.Code method) {
    var flow = new LambdaFlow(file, method);
    for (int at = 0; at < flow.code.limit(); ) {
      flow.arrive(at);
      flow.step(at);
      at = flow.leave(at);
    }
    return flow.given;
  }

  private void arrive(int at) {
    List<Member> brought = joins.get(at);
    if (brought != null && !brought.isEmpty()) {
      brought.addAll(pop());
      stack.push(brought);
    }
  }

  private void step(int at) {
    int opcode = byteAt(at);
    if (opcode == ALOAD || (opcode >= ALOAD_0 && opcode < ALOAD_0 + 4)) {
      Stored stored = locals.get(opcode == ALOAD ? byteAt(at + 1) : opcode - ALOAD_0);
      stack.push(stored != null && at < stored.until() ? stored.lambdas() : List.of());
    } else if (opcode == ASTORE || (opcode >= ASTORE_0 && opcode < ASTORE_0 + 4)) {
      int until = Objects.requireNonNullElse(joins.higherKey(at), code.limit());
      locals.put(opcode == ASTORE ? byteAt(at + 1) : opcode - ASTORE_0, new Stored(pop(), until));
    } else if ((opcode > 0 && opcode < ALOAD_0) || opcode == GETSTATIC) {
      stack.push(List.of());
    } else if (opcode == DUP) {
      stack.push(Objects.requireNonNullElse(stack.peek(), List.of()));
    } else if (opcode == POP) {
      pop();
    } else if (opcode == GETFIELD) {
      pop();
      stack.push(List.of());
    } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKEDYNAMIC) {
      call(opcode, code.getChar(at + 1));
    } else if (opcode != CHECKCAST) {
      if (opcode == GOTO) {
        join(at + code.getShort(at + 1)).addAll(pop());
      }
      stack.clear();
    }
  }

  private void call(int opcode, int constant) {
    MethodTypeDesc type = MethodTypeDesc.ofDescriptor(file.descriptor(constant));
    Member called = opcode == INVOKEDYNAMIC ? null : file.member(constant);
    for (int left = type.parameterCount(); left > 0; left--) {
      List<Member> argument = pop();
      if (called != null && called.owner().equals(PARALLEL) && RUNNERS.contains(called.name())) {
        given.addAll(argument);
      }
    }
    if (called != null && opcode != INVOKESTATIC) {
      pop();
    }
    if (!type.returnType().descriptorString().equals("V")) {
      stack.push(called == null ? file.lambda(constant).stream().toList() : List.of());
    }
  }

  /** Notes where an instruction may jump to, and returns the offset of the next. */
  private int leave(int at) {
    int opcode = byteAt(at);
    if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
      int table = (at + 4) & ~3;
      int first = code.getInt(table + 4);
      boolean isDense = opcode == TABLESWITCH;
      int end = isDense ? table + 16 + 4 * (code.getInt(table + 8) - first) : table + 8 + 8 * first;
      join(at + code.getInt(table));
      for (int entry = table + 12; entry < end; entry += isDense ? 4 : 8) {
        join(at + code.getInt(entry));
      }
      return end;
    }
    if ((opcode >= IFEQ && opcode <= GOTO) || opcode == IFNULL || opcode == IFNONNULL) {
      join(at + code.getShort(at + 1));
    }
    return at + (opcode != WIDE ? LENGTHS.charAt(opcode) - '0' : byteAt(at + 1) == IINC ? 6 : 4);
  }

  private List<Member> join(int target) {
    return joins.computeIfAbsent(target, key -> new ArrayList<>());
  }

  private List<Member> pop() {
    return stack.isEmpty() ? List.of() : stack.pop();
  }

  private int byteAt(int at) {
    return Byte.toUnsignedInt(code.get(at));
  }
}
