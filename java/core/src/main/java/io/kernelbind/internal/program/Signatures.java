package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.unbuildable;
import static io.kernelbind.internal.program.TypeNames.unmangled;
import static io.kernelbind.internal.program.TypeNames.unqualified;

import io.kernelbind.DataType;
import io.kernelbind.Parameter;
import io.kernelbind.Parameter.Doubt;
import io.kernelbind.Parameter.Space;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Protocol.ArgumentInfo;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.program.TypeInquiry.Use;
import io.kernelbind.internal.program.TypeInquiry.Wanted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Turns what a driver reports of a source's kernels into signatures with resolved types. */
final class Signatures {
  private static final int ADDRESS_GLOBAL = 0x119B;
  private static final int ADDRESS_LOCAL = 0x119C;
  private static final int ADDRESS_CONSTANT = 0x119D;
  private static final int ACCESS_READ_ONLY = 0x11A0;
  private static final int ACCESS_WRITE_ONLY = 0x11A1;
  private static final int TYPE_CONST = 1;
  private static final int TYPE_PIPE = 8;

  private Signatures() {}

  static List<Signature> resolve(
      DeviceContext device,
      String origin,
      String source,
      String options,
      List<KernelInfo> kernels) {
    Map<Wanted, DataType> types = new HashMap<>();
    Set<Wanted> unknown = new LinkedHashSet<>();
    for (KernelInfo kernel : kernels) {
      for (ArgumentInfo argument : kernel.arguments()) {
        check(device, origin, kernel, argument);
        Wanted wanted = wanted(argument);
        DataType builtIn = Types.builtIn(wanted.name());
        if (builtIn != null) {
          types.put(wanted, builtIn);
        } else if (!isPipe(argument)) {
          unknown.add(wanted);
        }
      }
    }
    if (!unknown.isEmpty()) {
      types.putAll(TypeInquiry.describe(device, source, options, List.copyOf(unknown)));
    }
    List<Signature> signatures = new ArrayList<>();
    for (KernelInfo kernel : kernels) {
      List<Parameter> parameters =
          kernel.arguments().stream().map(argument -> parameter(argument, types)).toList();
      signatures.add(asTakenBy(device, new Signature(unmangled(kernel.name()), parameters)));
    }
    return List.copyOf(signatures);
  }

  /**
   * Marks the parameters that this driver mistakes. PoCL knows an image or a sampler only by the
   * name that it is declared with. Under another name it reads zeros, or crashes.
   */
  static Signature asTakenBy(DeviceContext device, Signature signature) {
    if (!device.has(Quirk.NEEDS_PLAIN_IMAGE_NAMES)) {
      return signature;
    }
    return new Signature(
        signature.name(),
        signature.parameters().stream()
            .map(p -> isRenamed(p) ? Types.with(p, p.type(), Doubt.MISTAKEN) : p)
            .toList(),
        signature.dimensions());
  }

  private static boolean isRenamed(Parameter parameter) {
    return switch (parameter.type().kind()) {
      case IMAGE -> !parameter.typeName().matches("image[123]d_.*");
      case SAMPLER -> !parameter.typeName().equals("sampler_t");
      default -> false;
    };
  }

  private static Wanted wanted(ArgumentInfo argument) {
    String name = unqualified(argument.typeName());
    if (name.endsWith("*")) {
      return new Wanted(name.substring(0, name.length() - 1).strip(), Use.POINTEE);
    }
    boolean pointer = space(argument) != Space.PRIVATE && Types.builtIn(name) == null;
    return new Wanted(name, pointer ? Use.POINTER : Use.VALUE);
  }

  private static boolean isPipe(ArgumentInfo argument) {
    return (argument.qualifiers() & TYPE_PIPE) != 0;
  }

  private static void check(
      DeviceContext device, String origin, KernelInfo kernel, ArgumentInfo argument) {
    if (argument.typeName().isEmpty()) {
      throw unbuildable(
          "%s does not report the parameters of %s in %s, so they cannot be checked.",
          device.name(), kernel.name(), origin);
    }
  }

  private static Parameter parameter(ArgumentInfo argument, Map<Wanted, DataType> types) {
    DataType type =
        isPipe(argument) ? Types.PIPE : Objects.requireNonNull(types.get(wanted(argument)));
    boolean image = type.kind() == DataType.Kind.IMAGE;
    Space space = image ? Space.GLOBAL : space(argument);
    if (type.kind() == DataType.Kind.SAMPLER) {
      space = Space.PRIVATE;
    }
    boolean constant = space == Space.CONSTANT || (argument.qualifiers() & TYPE_CONST) != 0;
    return new Parameter(
        unmangled(argument.name()),
        unqualified(argument.typeName()),
        space,
        image ? argument.access() == ACCESS_READ_ONLY : constant && space != Space.PRIVATE,
        image && argument.access() == ACCESS_WRITE_ONLY,
        type);
  }

  private static Space space(ArgumentInfo argument) {
    return switch (argument.address()) {
      case ADDRESS_GLOBAL -> Space.GLOBAL;
      case ADDRESS_LOCAL -> Space.LOCAL;
      case ADDRESS_CONSTANT -> Space.CONSTANT;
      default -> Space.PRIVATE;
    };
  }
}
