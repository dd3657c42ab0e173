package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.kernelbind.BuildException;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the dimensions of its range that each kernel of a source asks about, as one bit each. Where
 * that is not certain, it is all of them. It may take a build, so it is put off until it is needed.
 */
final class Dimensions {
  static final int ALL = 0b111;

  /** What a module has stored. */
  record Known(int getAsInt) implements IntSupplier {}

  private static final String ONE =
      "get_((global|local|group)_(id|size|offset)|num_groups|enqueued_local_size)";

  /** These can tell any items apart. */
  private static final String ANY =
      "get_(\\w+_linear_id|sub_group\\w+)|_*(asm|volatile)_*|__(builtin_(amdgcn|IB)|nvvm|spirv)_.*";

  private final DeviceContext device;
  private final Code code;
  private final List<Signature> kernels;
  private volatile @Nullable Map<String, Integer> found;

  Dimensions(DeviceContext device, Code code, List<Signature> kernels) {
    this.device = device;
    this.code = code;
    this.kernels = kernels;
  }

  /** The signatures, each of which now finds its dimensions here. */
  List<Signature> signatures() {
    return kernels.stream()
        .map(it -> new Signature(it.name(), it.parameters(), () -> of(it.name())))
        .toList();
  }

  private int of(String kernel) {
    Map<String, Integer> known = found != null ? found : find();
    found = known;
    return known.getOrDefault(kernel, ALL);
  }

  private Map<String, Integer> find() {
    try {
      List<String> words =
          new Preprocessor(device, code.options()).words(new String(code.bytes(), UTF_8));
      var calls = new Calls(words);
      return Collections.indexOfSubList(words, List.of("<", "%")) >= 0 // Another way to write {.
          ? Map.of()
          : kernels.stream().map(Signature::name).collect(toMap(it -> it, it -> asked(calls, it)));
    } catch (BuildException e) {
      return Map.of();
    }
  }

  private static int asked(Calls calls, String kernel) {
    int asked = 0;
    for (Calls.Call call : calls.builtInsReachedFrom(kernel)) {
      if (call.callee().matches(ONE) && call.argument().matches("[012][uUlL]*")) {
        asked |= 1 << (call.argument().charAt(0) - '0');
      } else if (call.callee().matches(ONE + "|" + ANY)) {
        return ALL;
      }
    }
    // One that asks about none may take its elements from a counter.
    return asked == 0 ? ALL : asked;
  }
}
