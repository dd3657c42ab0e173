package io.kernelbind;

import io.kernelbind.Declarations.Shape;
import io.kernelbind.Parameter.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** Turns what a driver reports of a source's kernels into signatures with resolved types. */
final class Signatures {
  private static final int ADDRESS_GLOBAL = 0x119B;
  private static final int ADDRESS_LOCAL = 0x119C;
  private static final int ADDRESS_CONSTANT = 0x119D;
  private static final int ACCESS_READ_ONLY = 0x11A0;
  private static final int ACCESS_WRITE_ONLY = 0x11A1;
  private static final int TYPE_CONST = 1;
  private static final int TYPE_PIPE = 8;

  /** A type to resolve, or with {@code dereference} a typedef of a pointer to it. */
  private record Wanted(String name, boolean dereference) {
    static Wanted of(RawArgument argument) {
      String name = unqualified(argument.typeName());
      if (name.endsWith("*")) {
        return new Wanted(name.substring(0, name.length() - 1).strip(), false);
      }
      boolean pointer = space(argument) != Space.PRIVATE && DataType.builtIn(name) == null;
      return new Wanted(name, pointer);
    }
  }

  private Signatures() {}

  static List<Signature> resolve(
      Device device, String origin, String source, String options, List<RawKernel> kernels) {
    Map<Wanted, DataType> types = new HashMap<>();
    Set<Wanted> unknown = new LinkedHashSet<>();
    for (RawKernel kernel : kernels) {
      for (RawArgument argument : kernel.arguments()) {
        check(device, origin, kernel, argument);
        Wanted wanted = Wanted.of(argument);
        DataType builtIn = DataType.builtIn(wanted.name());
        if (builtIn == null) {
          unknown.add(wanted);
        } else {
          types.put(wanted, builtIn);
        }
      }
    }
    if (!unknown.isEmpty()) {
      types.putAll(probe(device, origin, source, options, unknown));
    }
    List<Signature> signatures = new ArrayList<>();
    for (RawKernel kernel : kernels) {
      List<Parameter> parameters =
          kernel.arguments().stream().map(argument -> parameter(argument, types)).toList();
      signatures.add(new Signature(unmangled(kernel.name()), parameters));
    }
    return List.copyOf(signatures);
  }

  /** PoCL's macros put a prefix on any name that a built-in function has, such as "step". */
  static String unmangled(String name) {
    return name.startsWith("_cl_") ? name.substring("_cl_".length()) : name;
  }

  private static void check(Device device, String origin, RawKernel kernel, RawArgument argument) {
    if (argument.typeName().isEmpty()) {
      throw new BuildException(
          "%s does not report the parameters of %s in %s, so they cannot be checked."
              .formatted(device.name(), kernel.name(), origin),
          "");
    }
    if ((argument.qualifiers() & TYPE_PIPE) != 0) {
      throw new BuildException(
          "The parameter %s of %s in %s is a pipe, which Java cannot pass. Use a global pointer."
              .formatted(argument.name(), kernel.name(), origin),
          "");
    }
  }

  private static Map<Wanted, DataType> probe(
      Device device, String origin, String source, String options, Set<Wanted> wanted) {
    try {
      Declarations declarations =
          new Declarations(new Preprocessor(device, options).outline(source));
      TypeProbe probe = new TypeProbe();
      Map<Wanted, Supplier<DataType>> asked = new HashMap<>();
      wanted.forEach(type -> asked.put(type, ask(probe, declarations, type)));
      probe.run(device, options, source);
      Map<Wanted, DataType> types = new HashMap<>();
      asked.forEach((type, answer) -> types.put(type, answer.get()));
      return types;
    } catch (BuildException e) {
      throw BuildLog.failure(
          "%s builds on %s, but its compiler would not describe the types %s:"
              .formatted(origin, device.name(), wanted.stream().map(Wanted::name).toList()),
          List.of(),
          e.log());
    }
  }

  private static Supplier<DataType> ask(TypeProbe probe, Declarations declarations, Wanted wanted) {
    if (wanted.name().contains("(unnamed") || wanted.name().contains("(anonymous")) {
      return () -> DataType.opaque("anonymous", 0, 1);
    }
    String name = declarations.spelling(wanted.name());
    Shape shape = declarations.shapeOf(name);
    String value = "(*(__typeof__(" + name + ") *)0)";
    Shape pointee = shape.pointee();
    if (wanted.dereference() && pointee != null) {
      shape = pointee;
      value = "(*(" + name + ")0)";
    }
    // Images, samplers and void have no size to ask for.
    DataType builtIn = DataType.builtIn(shape.base());
    if (builtIn != null && builtIn.size() == 0) {
      return () -> builtIn;
    }
    return probe.typeOf(value, shape, name);
  }

  private static Parameter parameter(RawArgument argument, Map<Wanted, DataType> types) {
    DataType type = Objects.requireNonNull(types.get(Wanted.of(argument)));
    boolean image = type.kind() == DataType.Kind.IMAGE;
    Space space = image ? Space.GLOBAL : space(argument);
    if (type.kind() == DataType.Kind.SAMPLER) {
      space = Space.PRIVATE;
    }
    boolean constant = space == Space.CONSTANT || (argument.qualifiers() & TYPE_CONST) != 0;
    return new Parameter(
        unmangled(argument.name()),
        unqualified(argument.typeName()),
        space,
        image ? argument.access() == ACCESS_READ_ONLY : constant && space != Space.PRIVATE,
        image && argument.access() == ACCESS_WRITE_ONLY,
        type);
  }

  /** A reported type name without the qualifiers that some compilers leave in it. */
  static String unqualified(String typeName) {
    return typeName
        .replaceAll(
            "\\b(const|volatile|restrict|__(global|local|constant|private|(read|write)_\\w+))\\b",
            "")
        .replaceAll("\\s+(?=[*\\[])", "")
        .strip();
  }

  private static Space space(RawArgument argument) {
    return switch (argument.address()) {
      case ADDRESS_GLOBAL -> Space.GLOBAL;
      case ADDRESS_LOCAL -> Space.LOCAL;
      case ADDRESS_CONSTANT -> Space.CONSTANT;
      default -> Space.PRIVATE;
    };
  }
}
