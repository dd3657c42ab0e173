package com.aparapi.device;

import com.aparapi.device.JavaParameter.Role;
import com.aparapi.internal.util.Warnings;
import io.kernelbind.Arg;
import io.kernelbind.Kernel;
import io.kernelbind.Local;
import io.kernelbind.Parameter;
import io.kernelbind.Profile;
import io.kernelbind.Range;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A method joined to its kernel: turns the method's arguments into those of the core API. */
final class Launch {
  private final KernelMethod method;
  private final Kernel kernel;
  private final boolean fixesLocalSize;
  private final List<UnaryOperator<Object>> converters = new ArrayList<>();

  /**
   * Warns of types that differ.
   *
   * @throws IllegalArgumentException if no call of the method could run the kernel
   */
  Launch(Class<?> type, KernelMethod method, Kernel kernel, boolean onCpu) {
    this.method = method;
    this.kernel = kernel;
    this.fixesLocalSize = !kernel.requiredLocalSize().isEmpty();
    Class<?> returned = method.method().getReturnType();
    if (returned != void.class && !returned.isAssignableFrom(type)) {
      throw refusal("it must return void or " + type.getSimpleName() + ".");
    }
    if (!method.takesRange()) {
      throw refusal("its first parameter must be a com.aparapi.Range.");
    }
    int count = kernel.parameters().size();
    if (method.parameters().size() != count) {
      throw refusal(
          "the number of its parameters after the range is %s, but `%s` takes %s."
              .formatted(method.parameters().size(), kernel, count));
    }
    for (int i = 0; i < count; i++) {
      converters.add(converter(i, onCpu));
    }
  }

  Profile.Call run(@Nullable Object[] arguments) {
    if (!(arguments[0] instanceof com.aparapi.Range range)) {
      throw refusal("the range is null.");
    }
    Object[] converted = new Object[converters.size()];
    for (int i = 0; i < converted.length; i++) {
      Object argument = arguments[i + 1];
      if (argument == null) {
        throw refusal("`" + method.parameters().get(i) + "` is null. An empty array will do.");
      }
      converted[i] = converters.get(i).apply(argument);
    }
    return kernel.measure(convert(range), converted);
  }

  private UnaryOperator<Object> converter(int index, boolean onCpu) {
    JavaParameter given = method.parameters().get(index);
    Parameter wanted = kernel.parameters().get(index);
    boolean isArray = given.type().isArray();
    int elementBytes = given.elementBytes();
    if (isArray && elementBytes > 0 && wanted.space() == Parameter.Space.LOCAL) {
      return array -> Local.bytes(Math.max(1L, Array.getLength(array)) * elementBytes);
    }
    if (isArray && given.role() == Role.LOCAL) {
      throw refusal("`" + given + "` is @Local, but the kernel has `" + wanted + "`.");
    }
    UnaryOperator<Object> direction = direction(given, wanted, onCpu);
    if (kernel.accepts(index, given.type())) {
      // Aparapi takes an array that ends in part of a vector.
      boolean ofVectors = wanted.isPointer() && wanted.type().size() > elementBytes;
      return ofVectors ? argument -> Arg.unchecked(direction.apply(argument)) : direction;
    }
    String mismatch = "`" + given + "` is passed for `" + wanted + "`";
    boolean sameShape =
        isArray ? wanted.isPointer() : !wanted.isPointer() && wanted.type().size() == elementBytes;
    if (elementBytes == 0 || !sameShape) {
      throw refusal(mismatch + ", which it cannot stand for.");
    }
    Warnings.once(
        method.method().getDeclaringClass(),
        method.label() + ": " + mismatch + ". The kernel gets its bytes, unconverted.");
    return argument -> Arg.unchecked(direction.apply(argument));
  }

  private static UnaryOperator<Object> direction(
      JavaParameter given, Parameter wanted, boolean onCpu) {
    if (!wanted.isPointer() || wanted.isReadOnly()) {
      return UnaryOperator.identity();
    }
    return switch (given.role()) {
      case READ, CONSTANT -> Arg::in;
      // Programs rely on a CPU device keeping the elements that the kernel does not write.
      case WRITE -> onCpu ? Arg::inOut : Arg::out;
      case READ_WRITE, LOCAL -> UnaryOperator.identity();
    };
  }

  private Range convert(com.aparapi.Range range) {
    int x = range.getGlobalSize_0();
    int y = range.getGlobalSize_1();
    int z = range.getGlobalSize_2();
    Range items =
        switch (range.getDims()) {
          case 1 -> Range.of(x);
          case 2 -> Range.of(x, y);
          default -> Range.of(x, y, z);
        };
    if (x == 0 || y == 0 || z == 0 || (fixesLocalSize && range.isLocalIsDerived())) {
      return items;
    }
    return switch (range.getDims()) {
      case 1 -> items.local(range.getLocalSize_0());
      case 2 -> items.local(range.getLocalSize_0(), range.getLocalSize_1());
      default ->
          items.local(range.getLocalSize_0(), range.getLocalSize_1(), range.getLocalSize_2());
    };
  }

  private IllegalArgumentException refusal(String reason) {
    return new IllegalArgumentException(method.label() + ": " + reason);
  }
}
