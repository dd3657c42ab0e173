package io.kernelbind;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A kernel's name and parameters. */
record Signature(String name, List<Parameter> parameters) {
  Signature {
    parameters = List.copyOf(parameters);
  }

  @Override
  public String toString() {
    return parameters.stream()
        .map(Parameter::toString)
        .collect(joining(", ", "kernel void " + name + "(", ")"));
  }
}
