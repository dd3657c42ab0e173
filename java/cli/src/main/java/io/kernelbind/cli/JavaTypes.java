package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.kernelbind.Binding;
import io.kernelbind.DataType;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceImage;
import io.kernelbind.Local;
import io.kernelbind.Name;
import io.kernelbind.Parameter;
import io.kernelbind.Range;
import io.kernelbind.Sampler;
import io.kernelbind.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Chooses the Java types for one interface, and collects the imports and records that they need.
 */
final class JavaTypes {
  private static final List<Class<?>> IMPORTABLE =
      List.of(
          Binding.class,
          DeviceArray.class,
          DeviceImage.class,
          Local.class,
          Name.class,
          Range.class,
          Sampler.class,
          Source.class);
  private static final Set<String> NO_COMPONENTS =
      Set.of(
          "clone", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait");

  private final String interfaceName;
  private final Set<String> typeNames = new HashSet<>();
  private final Set<String> imports = new TreeSet<>();
  private final Map<DataType, String> recordNames = new HashMap<>();
  private final Map<DataType, Boolean> fitting = new HashMap<>();
  private final List<String> records = new ArrayList<>();

  JavaTypes(String interfaceName) {
    this.interfaceName = interfaceName;
    typeNames.add(interfaceName);
    IMPORTABLE.forEach(type -> typeNames.add(type.getSimpleName()));
  }

  /** How to write one of the library's types. */
  String use(Class<?> type) {
    if (type.getSimpleName().equals(interfaceName)) {
      return type.getName();
    }
    imports.add(type.getName());
    return type.getSimpleName();
  }

  String of(Parameter parameter, boolean onDevice) {
    DataType type = parameter.type();
    if (!parameter.isPointer()) {
      return value(type);
    }
    if (parameter.space() == Parameter.Space.LOCAL) {
      return use(Local.class);
    }
    String array =
        switch (type.kind()) {
          case SCALAR, VECTOR -> primitive(type) + "[]";
          case STRUCT -> fitsRecord(type) ? record(type) + "[]" : onDevice ? "?" : "byte[]";
          case OPAQUE, IMAGE, SAMPLER -> onDevice ? "?" : "byte[]";
        };
    return onDevice ? use(DeviceArray.class) + "<" + array + ">" : array;
  }

  String imports() {
    return imports.stream().map(name -> "import " + name + ";\n").collect(joining());
  }

  /** The declarations of the records, each after those inside it. */
  List<String> records() {
    return records;
  }

  private String value(DataType type) {
    return switch (type.kind()) {
      case SCALAR -> primitive(type);
      case VECTOR -> type.lanes() <= 4 ? record(type) : primitive(type) + "[]";
      case STRUCT -> fitsRecord(type) ? record(type) : "byte[]";
      case IMAGE -> use(DeviceImage.class);
      case SAMPLER -> use(Sampler.class);
      case OPAQUE -> "byte[]";
    };
  }

  /** Only a record can stand for a struct inside a record, so those inside must fit too. */
  private boolean fitsRecord(DataType struct) {
    Boolean known = fitting.get(struct);
    if (known != null) {
      return known;
    }
    boolean fits = !struct.fields().isEmpty() && struct.size() <= Integer.MAX_VALUE;
    List<String> components = new ArrayList<>();
    for (DataType.Field field : struct.fields()) {
      DataType type = field.type();
      fits &= type.kind() != DataType.Kind.STRUCT || fitsRecord(type);
      boolean scalar = type.kind() == DataType.Kind.SCALAR && !field.isArray();
      components.add((scalar ? primitive(type) : "Object") + " " + field.name());
    }
    fits &= JvmLimits.fitsRecord(components);
    fitting.put(struct, fits);
    return fits;
  }

  private String record(DataType type) {
    String known = recordNames.get(type);
    if (known != null) {
      return known;
    }
    String wanted = JavaText.typeName(shortened(type.name()));
    String name = JavaText.unique(typeNames.contains(wanted) ? wanted + "Data" : wanted, typeNames);
    recordNames.put(type, name);
    List<String> components = new ArrayList<>();
    String comment = "{@code " + JavaText.inComment(type.name()) + "}";
    if (type.kind() == DataType.Kind.VECTOR) {
      for (int lane = 0; lane < type.lanes(); lane++) {
        components.add(primitive(type) + " " + "xyzw".charAt(lane));
      }
    } else {
      Set<String> taken = new HashSet<>(NO_COMPONENTS);
      for (DataType.Field field : type.fields()) {
        components.add(of(field) + " " + JavaText.unique(JavaText.identifier(field.name()), taken));
      }
      comment +=
          type.fields().stream()
              .map(field -> "{@code " + JavaText.inComment(field.toString()) + "}")
              .collect(joining(", ", ": ", ""));
    }
    records.add(
        JavaText.javadoc("The kernels' " + comment + ".")
            + JavaText.list("record " + name + "(", components, ") {}"));
    return name;
  }

  /** A record's class file is named after it and the interface, in 255 bytes on most systems. */
  private String shortened(String name) {
    int room = 255 - (interfaceName + "$Data____.class").getBytes(UTF_8).length;
    int end = Math.min(name.length(), Math.max(1, room));
    while (end > 1 && name.substring(0, end).getBytes(UTF_8).length > room) {
      end--;
    }
    return name.substring(0, end);
  }

  private String of(DataType.Field field) {
    String element = value(field.type());
    return field.isArray() && !element.endsWith("[]") ? element + "[]" : element;
  }

  private static String primitive(DataType type) {
    return type.scalar().javaType().getName();
  }
}
