package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;
import static java.util.stream.Collectors.joining;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.DataType.Kind;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Types;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rules by which a record stands for a struct or a vector. */
public final class RecordMapping {
  private static final MethodType UNARY = MethodType.genericMethodType(1);

  /** The most that Java allows. */
  private static final int MAX_COMPONENTS = 254;

  private RecordMapping() {}

  /** Pairs components with fields by position. */
  static Codec match(Class<?> record, DataType type) {
    RecordComponent[] components = record.getRecordComponents();
    List<Field> fields = fields(record, type);
    if (fields.size() == components.length + 1
        && fields.get(components.length).name().equals(Types.PADDING)) {
      fields = fields.subList(0, components.length);
    }
    if (components.length != fields.size() || fields.isEmpty()) {
      throw invalid(
          "The record %s has %s, but %s has %s. Declare it as %s.",
          record.getSimpleName(),
          Checks.count(components.length, "component"),
          type,
          Checks.count(fields.size(), Types.isNumeric(type) ? "lane" : "field"),
          suggest(record, fields));
    }
    if (type.kind() == Kind.STRUCT) {
      checkOrder(record, type, fields);
    }
    try {
      List<Codec.Component> parts = new ArrayList<>();
      for (int i = 0; i < components.length; i++) {
        Field field = fields.get(i);
        String label = record.getSimpleName() + "." + components[i].getName();
        Class<?> java = components[i].getType();
        Codec codec =
            field.isArray() ? array(label, java, field) : single(label, java, field.type());
        if (codec == null) {
          throw invalid(
              "%s is %s, but %s has %s there. Make it %s.",
              label, java.getSimpleName(), type, field, suggest(field));
        }
        parts.add(new Codec.Component(label, accessor(components[i]), codec, (int) field.offset()));
      }
      return new Codec.Composite(constructor(record), List.copyOf(parts));
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw new IllegalArgumentException(
          "Cannot use the record %s. %s"
              .formatted(
                  record.getName(), Checks.howToOpen(record.getModule(), record.getPackageName())),
          e);
    }
  }

  /** Whether a record has exactly one fitting component for each lane of a scalar or a vector. */
  public static boolean hasLanesOf(Class<?> record, DataType type) {
    RecordComponent[] components = record.getRecordComponents();
    return components.length == type.lanes()
        && Arrays.stream(components).allMatch(part -> Types.accepts(type.scalar(), part.getType()));
  }

  /** The struct that C would make of a record's components. */
  public static DataType plainLayout(Class<?> record) {
    return plainLayout(record, 0);
  }

  private static DataType plainLayout(Class<?> record, int depth) {
    if (depth > Types.MAX_NESTING) {
      throw invalid("The record %s contains itself, which no struct can.", record.getSimpleName());
    }
    List<Field> fields = new ArrayList<>();
    long end = 0;
    int alignment = 1;
    for (RecordComponent component : record.getRecordComponents()) {
      Class<?> java = component.getType();
      DataType type = java.isRecord() ? plainLayout(java, depth + 1) : plainScalar(component);
      long offset = Types.roundUp(end, type.alignment());
      fields.add(new Field(component.getName(), type, offset, 0));
      end = offset + type.size();
      alignment = Math.max(alignment, type.alignment());
    }
    if (fields.isEmpty()) {
      throw invalid("The record %s has no components. Give it one.", record.getSimpleName());
    }
    long size = Types.roundUp(end, alignment);
    return Types.struct(record.getSimpleName(), size, alignment, fields);
  }

  private static DataType plainScalar(RecordComponent component) {
    Class<?> java = component.getType();
    for (Scalar scalar : Scalar.values()) {
      if (Types.accepts(scalar, java)) {
        return Types.of(scalar, 1);
      }
    }
    throw invalid(
        "%s.%s is %s, %s.",
        component.getDeclaringRecord().getSimpleName(),
        component.getName(),
        java.getSimpleName(),
        java.isArray()
            ? "whose length only the struct can tell. Give the layout: the type() of a"
                + " kernel's parameter"
            : "which no struct can hold. Use primitives, records and arrays of them");
  }

  private static List<Field> fields(Class<?> record, DataType type) {
    if (Types.isNumeric(type)) {
      if (type.lanes() > MAX_COMPONENTS) {
        throw invalid(
            "%s has %s lanes, which no record can hold. Use a %s[].",
            type, type.lanes(), type.scalar().javaType());
      }
      DataType lane = Types.of(type.scalar(), 1);
      return IntStream.range(0, type.lanes())
          .mapToObj(
              i -> {
                String name = type.lanes() <= 4 ? "xyzw".substring(i, i + 1) : "s" + i;
                return new Field(name, lane, i * lane.size(), 0);
              })
          .toList();
    }
    if (type.kind() != Kind.OPAQUE) {
      return type.fields();
    }
    DataType plain = plainLayout(record);
    if (plain.size() != type.size()) {
      throw invalid(
          "The record %s takes %s bytes, but %s takes %s. Give it components that fill them.",
          record.getSimpleName(), plain.size(), type, type.size());
    }
    return plain.fields();
  }

  /** Names may differ, but a field's name at another position is a slip that types may not show. */
  private static void checkOrder(Class<?> record, DataType type, List<Field> fields) {
    List<String> names = fields.stream().map(field -> loose(field.name())).toList();
    RecordComponent[] components = record.getRecordComponents();
    for (int i = 0; i < components.length; i++) {
      String name = loose(components[i].getName());
      if (!name.equals(names.get(i)) && names.contains(name)) {
        throw invalid(
            "%s.%s is component %s, but field %s of %s. Declare it as %s.",
            record.getSimpleName(),
            components[i].getName(),
            i + 1,
            names.indexOf(name) + 1,
            type,
            suggest(record, fields));
      }
    }
  }

  private static String loose(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private static @Nullable Codec single(String label, Class<?> java, DataType type) {
    if (java.isRecord()) {
      return type.kind() == Kind.SCALAR ? null : match(java, type);
    }
    if (java.isPrimitive()) {
      Element primitive = Objects.requireNonNull(Element.of(java));
      boolean fits =
          type.kind() == Kind.SCALAR
              ? Types.accepts(type.scalar(), java)
              : type.kind() == Kind.OPAQUE && primitive.bytes == type.size();
      return fits ? primitive : null;
    }
    if (type.kind() == Kind.SCALAR) {
      return null;
    }
    return flat(label, java, type, Types.isNumeric(type) ? type.lanes() : 0, type.size());
  }

  private static @Nullable Codec array(String label, Class<?> java, Field field) {
    Class<?> element = java.getComponentType();
    DataType type = field.type();
    if (element == null || element.isPrimitive()) {
      return flat(label, java, type, 0, Types.size(field));
    }
    Codec codec = single(label + "[]", element, type);
    return codec == null
        ? null
        : new Codec.Sequence(label, element, codec, field.length(), (int) type.size());
  }

  /** A primitive array of {@code lanes} elements, or if that is 0 of as many as fill the bytes. */
  private static @Nullable Codec flat(
      String label, Class<?> java, DataType type, int lanes, long bytes) {
    Element primitive = Element.ofArray(java);
    if (primitive == null) {
      return null;
    }
    Class<?> element = primitive.primitive;
    boolean fits =
        Types.isNumeric(type)
            ? Types.accepts(type.scalar(), element)
            : type.kind() == Kind.OPAQUE && bytes % primitive.bytes == 0;
    int length = lanes > 0 ? lanes : (int) (bytes / primitive.bytes);
    return fits ? new Codec.Sequence(label, element, primitive, length, primitive.bytes) : null;
  }

  private static String suggest(Class<?> record, List<Field> fields) {
    return fields.stream()
        .map(field -> suggest(field) + " " + field.name())
        .collect(joining(", ", "record " + record.getSimpleName() + "(", ")"));
  }

  private static String suggest(Field field) {
    DataType type = field.type();
    String brackets = field.isArray() ? "[]" : "";
    return switch (type.kind()) {
      case SCALAR -> type.scalar().javaType() + brackets;
      case VECTOR -> type.scalar().javaType() + "[]";
      case STRUCT -> type.name() + brackets;
      default -> "byte[]";
    };
  }

  private static MethodHandle accessor(RecordComponent component) throws IllegalAccessException {
    Method method = component.getAccessor();
    method.setAccessible(true);
    return MethodHandles.lookup().unreflect(method).asType(UNARY);
  }

  private static MethodHandle constructor(Class<?> record) throws ReflectiveOperationException {
    Class<?>[] types =
        Arrays.stream(record.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    Constructor<?> constructor = record.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    return MethodHandles.lookup()
        .unreflectConstructor(constructor)
        .asFixedArity()
        .asSpreader(Object[].class, types.length)
        .asType(UNARY);
  }
}
