package io.kernelbind.internal.program;

import static java.util.stream.Collectors.toMap;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.Declarations;
import io.kernelbind.internal.source.Declarations.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Has the compiler describe the types that one source names. A type that it will not describe costs
 * the others nothing. For one thread.
 */
final class TypeInquiry {
  /** How a parameter uses the name of a type. */
  enum Use {
    VALUE,
    /** It points to that type. */
    POINTEE,
    /** The name is a typedef of a pointer, or of an image. */
    POINTER
  }

  record Wanted(String name, Use use) {}

  private static final Pattern STRUCT = Pattern.compile("struct\\b");

  private final DeviceContext device;
  private final String source;
  private final String options;
  private final Declarations declarations;

  static Map<Wanted, DataType> describe(
      DeviceContext device, String source, String options, List<Wanted> wanted) {
    // Reading the declarations may take a build of its own, which typedefs of numbers do not need.
    if (!STRUCT.matcher(source).find()
        && wanted.stream().noneMatch(it -> it.use() == Use.POINTER)) {
      try {
        Map<Wanted, DataType> types =
            TypeProbe.run(
                device,
                options,
                source,
                probe ->
                    wanted.stream()
                        .collect(toMap(it -> it, it -> probe.leaf(it.name(), it.name()))));
        if (types.values().stream()
            .allMatch(
                it -> it.kind() == DataType.Kind.SCALAR || it.kind() == DataType.Kind.VECTOR)) {
          return types;
        }
      } catch (BuildException e) {
        // One of them has no size, and the declarations will tell which.
      }
    }
    return new TypeInquiry(device, source, options).describe(wanted);
  }

  private TypeInquiry(DeviceContext device, String source, String options) {
    this.device = device;
    this.source = source;
    this.options = options;
    this.declarations = new Declarations(outline(new Preprocessor(device, options), source));
  }

  private static List<String> outline(Preprocessor preprocessor, String source) {
    try {
      return preprocessor.outline(source);
    } catch (BuildException e) {
      return List.of(); // With no members' names, each type can still be measured as a whole.
    }
  }

  /** Asks about all at once. If that fails it halves them, down to the types that are at fault. */
  private Map<Wanted, DataType> describe(List<Wanted> wanted) {
    try {
      return probe(wanted, true);
    } catch (BuildException | ArithmeticException e) {
      if (wanted.size() == 1) {
        return measure(wanted.get(0));
      }
      int half = wanted.size() / 2;
      Map<Wanted, DataType> types = new HashMap<>(describe(wanted.subList(0, half)));
      types.putAll(describe(wanted.subList(half, wanted.size())));
      return types;
    }
  }

  private Map<Wanted, DataType> measure(Wanted wanted) {
    try {
      return probe(List.of(wanted), false);
    } catch (BuildException e) {
      return Map.of(wanted, Types.UNDESCRIBED);
    }
  }

  private Map<Wanted, DataType> probe(List<Wanted> wanted, boolean withFields) {
    return TypeProbe.run(
        device,
        options,
        source,
        probe ->
            wanted.stream().collect(toMap(type -> type, type -> ask(probe, type, withFields))));
  }

  private DataType ask(TypeProbe probe, Wanted wanted, boolean withFields) {
    if (wanted.name().contains("(unnamed") || wanted.name().contains("(anonymous")) {
      return Types.opaque("anonymous", 0, 1);
    }
    String name = declarations.spelling(wanted.name());
    Shape shape = declarations.shapeOf(name);
    String value = "(*(__typeof__(" + name + ") *)0)";
    if (wanted.use() == Use.POINTER) {
      Shape pointee = shape.pointee();
      shape = pointee == null ? shape : pointee;
      value = "(*(" + name + ")0)";
    }
    // Images, samplers and void have no size to ask for.
    DataType builtIn = Types.builtIn(shape.base());
    if (builtIn != null && builtIn.size() == 0) {
      return builtIn;
    }
    if (wanted.use() != Use.VALUE && shape.isOpenEnded()) {
      return probe.openEnded(value + "[0]".repeat(shape.rank()), TypeNames.unmangled(name));
    }
    return withFields ? probe.typeOf(value, shape, name) : probe.leaf(value, name);
  }
}
