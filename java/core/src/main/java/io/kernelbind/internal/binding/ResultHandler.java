package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType;
import io.kernelbind.Parameter;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.DeclaredMethod.JavaType;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.call.Result;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.lifetime.Disposables;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.ArrayType;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.Rows;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;

/** Makes the memory for a method's result, and adds it to a launch as the next argument. */
final class ResultHandler {
  private final Class<?> declared;
  private final Unwrapper api;

  /** The type of a row, or of the Java array that matches a device array. */
  private final ArrayType<?> row;

  /** 0 for one element, and 1 for a device array. */
  private final int rank;

  /** The Java elements in one of the kernel's. */
  private final long lanes;

  private final ParameterHandler handler;

  ResultHandler(Parameter parameter, JavaType type, Access access, Unwrapper api) {
    this.declared = type.raw();
    this.api = api;
    boolean onDevice = api.isDeviceArray(declared);
    Element primitive = Element.of(declared);
    Class<?> array =
        onDevice
            ? type.argument()
            : declared.isArray()
                ? declared
                : (primitive == null ? declared : primitive.primitive).arrayType();
    this.rank = onDevice ? 1 : Rows.rank(declared);
    Class<?> component = Rows.rowType(array).getComponentType();
    KotlinHabits.refuseDataClass(array);
    if (component == null || !(component.isPrimitive() || component.isRecord())) {
      throw invalid(
          "a method cannot return %s; return a primitive, a record, an array or a DeviceArray of"
              + " those",
          type);
    }
    var spec =
        new ParameterSpec(
            parameter, onDevice ? declared : array, onDevice ? array : null, access, false, api);
    if (!spec.takesMemory() || parameter.isReadOnly()) {
      throw invalid(
          "the kernel cannot write %s; make its last parameter a global pointer", parameter);
    }
    this.handler = Handlers.choose(spec);
    this.row = ArrayType.of(Rows.rowType(array), component.isRecord() ? parameter.type() : null);
    this.lanes = Handlers.elementSize(parameter) / row.stride();
    if (rank == 0 && component.isPrimitive() && parameter.type().kind() != DataType.Kind.SCALAR) {
      throw invalid("%s does not match %s; return a record", type, parameter);
    }
  }

  /** Rows need a range of as many dimensions. */
  void checkDimensions(int dimensions) {
    if (rank > 1 && rank != dimensions) {
      throw invalid(
          "it returns %s, and the call has %s; return an array of as many, or of one",
          declared.getSimpleName(), Checks.count(dimensions, "dimension"));
    }
  }

  /** {@code shape} is the number of items in each dimension. */
  void add(Launch launch, long[] shape) {
    try {
      checkDimensions(shape.length);
      long items =
          rank == 0
              ? 1
              : rank == 1
                  ? Arrays.stream(shape).reduce(1, (a, b) -> Checks.product(a, b, "it"))
                  : shape[0];
      long length = Checks.product(items, lanes, "it");
      if (api.isDeviceArray(declared)) {
        addOnDevice(launch, length);
      } else {
        addInJava(launch, length, shape);
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          launch.callee.where() + ", its result: " + e.getMessage(), e.getCause());
    }
  }

  private void addInJava(Launch launch, long length, long[] shape) {
    int[] lengths = new int[Math.max(1, rank)];
    for (int dimension = 0; dimension < lengths.length; dimension++) {
      long size = dimension == 0 ? length : shape[dimension];
      if (size > Integer.MAX_VALUE - 8) {
        throw invalid(
            "%s elements do not fit in a Java array; return a DeviceArray, or pass the memory",
            size);
      }
      lengths[lengths.length - 1 - dimension] = (int) size;
    }
    Class<?> component = Objects.requireNonNull(row.type().getComponentType());
    Object array =
        rank > 1 ? Array.newInstance(component, lengths) : Array.newInstance(component, lengths[0]);
    handler.add(array, launch);
    launch.result =
        new Result(
            () -> rank == 0 ? element(array) : array,
            () -> {},
            launch.region(launch.argumentCount() - 1));
  }

  /** An empty range writes nothing, which leaves an array of records without its zeros. */
  private Object element(Object array) {
    Object element = Array.get(array, 0);
    return element != null ? element : Objects.requireNonNull(row.codec()).zero();
  }

  private void addOnDevice(Launch launch, long length) {
    var slice = new ArraySlice<>(launch.device, row, length, api.isHostArray(declared), false);
    Object array = api.wrap(slice);
    launch.result = new Result(() -> array, slice::dispose, null);
    for (int argument = 0; argument < launch.argumentCount(); argument++) {
      Disposables scope =
          launch.argument(argument) instanceof Argument.Memory
                  && launch.region(argument).base instanceof Allocation given
              ? given.scope
              : null;
      if (scope != null) {
        slice.join(scope, () -> Batches.dispose(slice.allocation, slice::dispose));
        break;
      }
    }
    if (launch.mode == Mode.BATCH) {
      Batches.noteResult(array);
    }
    handler.add(array, launch);
  }
}
