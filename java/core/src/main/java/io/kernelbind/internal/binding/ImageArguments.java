package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType.Kind;
import io.kernelbind.Sampler;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Image;
import io.kernelbind.internal.memory.Region;
import org.jspecify.annotations.Nullable;

/** Images, and the samplers that read them. */
final class ImageArguments {
  private ImageArguments() {}

  static @Nullable ParameterHandler image(ParameterSpec spec) {
    if (spec.wanted().kind() != Kind.IMAGE || !spec.api().isImage(spec.type())) {
      return null;
    }
    boolean written = !spec.parameter().isReadOnly();
    return (value, launch) -> {
      Image image = spec.api().image(value);
      Region region = image.region();
      MemoryHandler.checkDevice(image.allocation(), launch);
      if (!image.typeName().equals(spec.wanted().name())) {
        throw invalid(
            "an %s does not match %s; allocate it with another Shape",
            image.shape(), spec.parameter());
      }
      String other = launch.conflictOn(region, written);
      if (other != null) {
        throw invalid(
            "the image is also '%s', and a kernel cannot write an image that it is given twice; use"
                + " two",
            other);
      }
      launch.addMemory(region, written ? Access.IN_OUT : Access.IN, 1, false);
    };
  }

  static @Nullable ParameterHandler sampler(ParameterSpec spec) {
    return spec.wanted().kind() == Kind.SAMPLER && spec.type() == Sampler.class
        ? (value, launch) -> launch.add(new Argument.Sampler(spec.api().sampler((Sampler) value)))
        : null;
  }
}
