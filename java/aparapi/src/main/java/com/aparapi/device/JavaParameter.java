package com.aparapi.device;

import com.aparapi.opencl.OpenCL;
import java.lang.annotation.Annotation;
import java.lang.reflect.Parameter;
import java.util.Map;

/** A parameter of a kernel's method, with the name and the role that its annotation gives it. */
record JavaParameter(Class<?> type, String name, Role role) {
  /** What is done with an array. A scalar's role means nothing. */
  enum Role {
    READ,
    WRITE,
    READ_WRITE,
    CONSTANT,
    LOCAL
  }

  private record Primitive(String inC, int bytes) {}

  private static final Map<Class<?>, Primitive> PRIMITIVES =
      Map.of(
          boolean.class, new Primitive("char", 1),
          byte.class, new Primitive("char", 1),
          char.class, new Primitive("ushort", 2),
          short.class, new Primitive("short", 2),
          int.class, new Primitive("int", 4),
          long.class, new Primitive("long", 8),
          float.class, new Primitive("float", 4),
          double.class, new Primitive("double", 8));

  static JavaParameter of(Parameter parameter) {
    Class<?> type = parameter.getType();
    for (Annotation annotation : parameter.getAnnotations()) {
      if (annotation instanceof OpenCL.GlobalReadOnly named) {
        return new JavaParameter(type, named.value(), Role.READ);
      } else if (annotation instanceof OpenCL.GlobalWriteOnly named) {
        return new JavaParameter(type, named.value(), Role.WRITE);
      } else if (annotation instanceof OpenCL.GlobalReadWrite named) {
        return new JavaParameter(type, named.value(), Role.READ_WRITE);
      } else if (annotation instanceof OpenCL.Arg named) {
        return new JavaParameter(type, named.value(), Role.READ_WRITE);
      } else if (annotation instanceof OpenCL.Constant named) {
        return new JavaParameter(type, named.value(), Role.CONSTANT);
      } else if (annotation instanceof OpenCL.Local named) {
        return new JavaParameter(type, named.value(), Role.LOCAL);
      }
    }
    return new JavaParameter(type, parameter.getName(), Role.READ_WRITE);
  }

  /** The size of the primitive, or of the array's primitive; 0 for any other type. */
  int elementBytes() {
    Primitive primitive = PRIMITIVES.get(element());
    return primitive == null ? 0 : primitive.bytes();
  }

  /** This parameter in a generated signature. */
  String declaration(String method) {
    Primitive primitive = PRIMITIVES.get(element());
    if (primitive == null) {
      throw new IllegalArgumentException(
          method + ": @Kernel takes primitives and arrays of them, not `" + this + "`.");
    }
    if (!type.isArray()) {
      return primitive.inC() + " " + name;
    }
    String space =
        switch (role) {
          case LOCAL -> "__local ";
          case CONSTANT -> "__constant ";
          case READ, WRITE, READ_WRITE -> "__global ";
        };
    return space + primitive.inC() + " *" + name;
  }

  private Class<?> element() {
    return type.isArray() ? type.getComponentType() : type;
  }

  @Override
  public String toString() {
    return type.getSimpleName() + " " + name;
  }
}
