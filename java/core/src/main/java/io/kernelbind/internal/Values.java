package io.kernelbind.internal;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.DeviceException;
import io.kernelbind.Diagnostic;
import io.kernelbind.MismatchException;
import io.kernelbind.Parameter;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes the public values, whose constructors are hidden from users and so from this package too.
 * The API's own package supplies the implementation.
 */
public abstract class Values {
  private static volatile @Nullable Values instance;

  public static void install(Values values) {
    instance = values;
  }

  public static Values get() {
    if (instance == null) {
      try {
        // Its initialiser installs the implementation.
        MethodHandles.lookup().ensureInitialized(DataType.class);
      } catch (IllegalAccessException e) {
        throw new LinkageError("DataType is not public", e);
      }
    }
    return Objects.requireNonNull(instance);
  }

  public abstract DataType type(
      DataType.Kind kind,
      String name,
      DataType.@Nullable Scalar scalar,
      int lanes,
      long size,
      int alignment,
      List<DataType.Field> fields);

  /** {@code length} is 0 for a field that is no array. */
  public abstract DataType.Field field(String name, DataType type, long offset, int length);

  public abstract Parameter parameter(
      String name,
      String typeName,
      Parameter.Space space,
      boolean readOnly,
      boolean writeOnly,
      DataType type,
      Doubt doubt);

  public Parameter parameter(
      String name,
      String typeName,
      Parameter.Space space,
      boolean readOnly,
      boolean writeOnly,
      DataType type) {
    return parameter(name, typeName, space, readOnly, writeOnly, type, Doubt.NONE);
  }

  /** The same parameter with another type. */
  public Parameter with(Parameter old, DataType type, Doubt doubt) {
    return parameter(
        old.name(), old.typeName(), old.space(), old.isReadOnly(), old.isWriteOnly(), type, doubt);
  }

  public abstract Doubt doubt(Parameter parameter);

  public abstract Diagnostic diagnostic(
      String file, int line, int column, Diagnostic.Severity severity, String message, String text);

  public abstract BuildException buildException(
      String message, String log, List<Diagnostic> diagnostics);

  public BuildException buildException(String message, String log) {
    return buildException(message, log, List.of());
  }

  public abstract DeviceException deviceException(
      String message, String status, boolean lost, boolean refusedMemory);

  public abstract MismatchException mismatchException(String heading, Map<Method, String> faults);
}
