package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Appendix.Struct;
import io.kernelbind.internal.source.LineMap;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The structs for the records that an expression uses, each after those that it holds. */
final class Structs {
  private final Set<Class<?>> seen = new LinkedHashSet<>();
  final List<Struct> all = new ArrayList<>();

  /** Returns the name of a record's struct. */
  String add(Class<?> record) {
    String name = nameOf(record);
    if (Lambda.isReserved(name)) {
      throw invalid("'%s' is a reserved word in OpenCL C; give the record another name", name);
    }
    if (seen.add(record)) {
      components(record).filter(Class::isRecord).forEach(this::add);
      String twin = argumentType(record);
      boolean differs = !twin.equals(name);
      all.add(
          new Struct(
              name,
              LineMap.directive("record " + name, 1)
                  + definition(record, false)
                  + (differs ? definition(record, true) : ""),
              differs ? "typedef " + name + " " + twin + ";\n" : ""));
    }
    return name;
  }

  /**
   * For two records with one name. They can share a struct if they are alike, or the source has it.
   */
  static Struct shared(Struct one, Struct other) {
    String fault = "two different records are named " + one.name() + "; rename one";
    String refusal = LineMap.directive("record " + one.name(), 1) + LineMap.error(fault) + "\n";
    return one.equals(other)
        ? one
        : new Struct(one.name(), refusal + one.definition(), one.otherwise());
  }

  /** Whether a text's {@code .name} means a component whose field has another spelling. */
  boolean respells(String name) {
    return Lambda.isReserved(name)
        && seen.stream()
            .flatMap(record -> Stream.of(record.getRecordComponents()))
            .anyMatch(component -> component.getName().equals(name));
  }

  /** A field with a reserved name is in capitals. */
  static String spelling(String component) {
    return Lambda.isReserved(component) ? component.toUpperCase(Locale.ROOT) : component;
  }

  /** A kernel's argument may hold no {@code bool}, so such a record has a twin with chars. */
  static String argumentType(Class<?> record) {
    return holdsBoolean(record) ? Appendix.PREFIX + nameOf(record) + "_twin" : nameOf(record);
  }

  static boolean holdsBoolean(Class<?> type) {
    return holdsBoolean(type, new LinkedHashSet<>());
  }

  private static boolean holdsBoolean(Class<?> type, Set<Class<?>> seen) {
    return type == boolean.class
        || type == Boolean.class
        || (type.isRecord()
            && seen.add(type)
            && components(type).anyMatch(part -> holdsBoolean(part, seen)));
  }

  private static String definition(Class<?> record, boolean twin) {
    var fields = new StringBuilder();
    var names = new HashSet<String>();
    for (RecordComponent component : record.getRecordComponents()) {
      Class<?> java = component.getType();
      if (!java.isRecord() && Element.of(java) == null) {
        return LineMap.error(
                "%s.%s is no primitive or record; declare the struct in the @Source"
                    .formatted(record.getSimpleName(), component.getName()))
            + "\n";
      }
      String type = java.isRecord() ? nameOf(java) : Expression.nameOf(java);
      String plain = java.isRecord() ? argumentType(java) : ExpressionText.stored(type);
      String field = spelling(component.getName());
      if (!names.add(field)) {
        return LineMap.error(
                "two components of %s are both %s in OpenCL C; rename one"
                    .formatted(record.getSimpleName(), field))
            + "\n";
      }
      String place = Appendix.COMPONENT + record.getSimpleName() + "." + component.getName();
      fields.append("\n" + LineMap.directive(place, 1) + (twin ? plain : type) + " " + field + ";");
    }
    return "typedef struct { "
        + fields
        + ("\n" + LineMap.directive("record " + nameOf(record), 1) + "} ")
        + (twin ? argumentType(record) : nameOf(record))
        + ";\n";
  }

  private static String nameOf(Class<?> record) {
    return record.getSimpleName().replace('$', '_');
  }

  private static Stream<Class<?>> components(Class<?> record) {
    return Stream.of(record.getRecordComponents()).map(RecordComponent::getType);
  }
}
