package io.kernelbind.internal.program;

import static java.util.stream.Collectors.joining;

import io.kernelbind.Parameter;
import java.util.List;

/** A kernel's name and parameters. */
public record Signature(String name, List<Parameter> parameters) {
  public Signature {
    parameters = List.copyOf(parameters);
  }

  @Override
  public String toString() {
    return parameters.stream()
        .map(Parameter::toString)
        .collect(joining(", ", "kernel void " + name + "(", ")"));
  }
}
