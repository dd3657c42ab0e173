package io.kernelbind.internal.program;

import static java.util.stream.Collectors.joining;

import io.kernelbind.Parameter;
import java.util.List;
import java.util.function.IntSupplier;

/** A kernel's name and parameters, and the {@link Dimensions} that it asks about. */
public record Signature(String name, List<Parameter> parameters, IntSupplier dimensions) {
  public Signature(String name, List<Parameter> parameters) {
    this(name, parameters, new Dimensions.Known(Dimensions.ALL));
  }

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
