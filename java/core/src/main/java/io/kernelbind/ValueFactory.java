package io.kernelbind;

import io.kernelbind.internal.Doubt;
import io.kernelbind.internal.Values;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lends this package's constructors to the internal ones. */
final class ValueFactory extends Values {
  @Override
  public DataType type(
      DataType.Kind kind,
      String name,
      DataType.@Nullable Scalar scalar,
      int lanes,
      long size,
      int alignment,
      List<DataType.Field> fields) {
    return new DataType(kind, name, scalar, lanes, size, alignment, fields);
  }

  @Override
  public DataType.Field field(String name, DataType type, long offset, int length) {
    return new DataType.Field(name, type, offset, length);
  }

  @Override
  public Parameter parameter(
      String name,
      String typeName,
      Parameter.Space space,
      boolean readOnly,
      boolean writeOnly,
      DataType type,
      Doubt doubt) {
    return new Parameter(name, typeName, space, readOnly, writeOnly, type, doubt);
  }

  @Override
  public Doubt doubt(Parameter parameter) {
    return parameter.doubt;
  }

  @Override
  public Diagnostic diagnostic(
      String file,
      int line,
      int column,
      Diagnostic.Severity severity,
      String message,
      String text) {
    return new Diagnostic(file, line, column, severity, message, text);
  }

  @Override
  public BuildException buildException(String message, String log, List<Diagnostic> diagnostics) {
    return new BuildException(message, log, diagnostics);
  }

  @Override
  public DeviceException deviceException(
      String message, String status, boolean lost, boolean refusedMemory) {
    return new DeviceException(message, status, lost, refusedMemory);
  }

  @Override
  public MismatchException mismatchException(String heading, Map<Method, String> faults) {
    return new MismatchException(heading, faults);
  }
}
