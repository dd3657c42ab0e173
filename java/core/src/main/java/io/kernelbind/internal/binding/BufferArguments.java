package io.kernelbind.internal.binding;

import io.kernelbind.internal.Types;
import io.kernelbind.internal.memory.Buffers;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.Segments;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** NIO buffers and memory segments for pointers. Raw bytes serve for any type. */
final class BufferArguments {
  private BufferArguments() {}

  static @Nullable ParameterHandler buffer(ParameterSpec spec) {
    Element element = Element.ofBuffer(spec.type());
    if (!spec.takesMemory() || (element != Element.BYTE && !spec.holds(element))) {
      return null;
    }
    boolean orderMatters =
        element == Element.BYTE && !spec.unchecked() && Types.hasByteOrder(spec.wanted());
    return new MemoryHandler(
        spec,
        (buffer, launch, written) -> {
          // A wrong size is the graver fault, and is reported by the handler.
          if (orderMatters
              && ((Buffer) buffer).remaining() % Math.max(1, spec.wanted().size()) == 0) {
            Buffers.checkOrder((ByteBuffer) buffer, spec.wanted());
          }
          return Buffers.region((Buffer) buffer, launch.mode, written);
        });
  }

  static @Nullable ParameterHandler segment(ParameterSpec spec) {
    return spec.takesMemory() && Segments.isSegment(spec.type())
        ? new MemoryHandler(
            spec, (segment, launch, written) -> Segments.region(segment, launch.mode, written))
        : null;
  }
}
