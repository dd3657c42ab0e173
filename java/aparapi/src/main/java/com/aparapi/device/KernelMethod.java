package com.aparapi.device;

import static java.util.stream.Collectors.joining;

import com.aparapi.Range;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/**
 * A method that stands for a kernel.
 *
 * @param label how messages name it
 * @param parameters those after the range
 */
record KernelMethod(
    Method method, String label, boolean takesRange, List<JavaParameter> parameters) {
  KernelMethod(Method method) {
    this(
        method,
        method.getDeclaringClass().getSimpleName() + "." + method.getName(),
        method.getParameterCount() > 0 && method.getParameterTypes()[0] == Range.class,
        Arrays.stream(method.getParameters()).skip(1).map(JavaParameter::of).toList());
  }

  String name() {
    return method.getName();
  }

  /** The kernel that has this method's signature and the given body. */
  String define(String body) {
    String declarations =
        parameters.stream().map(parameter -> parameter.declaration(label)).collect(joining(", "));
    return "__kernel void " + name() + "(" + declarations + ") " + body;
  }
}
