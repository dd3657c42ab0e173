package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.Parameter;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.CallGraph;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Lets a program's kernels run on a piece of their data, unchanged. A wrapper moves each pointer
 * back by the piece's start, and macros correct what a kernel is told of its range. Each is built
 * at its first use. Thread-safe.
 */
public final class PieceKernels {
  private static final String WRAPPER = Appendix.PREFIX + "piece";

  /** These tell a piece from the whole call, if they are asked about the last dimension. */
  private static final Set<String> EXTENT =
      Set.of("get_global_size", "get_num_groups", "get_group_id", "get_global_offset");

  private static final Pattern GROUPS =
      Pattern.compile("get_(local|group|num_groups|enqueued).*|barrier|.*(work|sub)_group.*");

  /** The whole size comes as the offset of another dimension, where any function can read it. */
  private static final String CORRECTIONS =
      """
      size_t kernelbind_offset(uint d) { return d == %1$s || d == %2$s ? 0 : get_global_offset(d); }
      size_t kernelbind_id(uint d) { return get_global_id(d) - (d == %2$s ? get_global_offset(%2$s) : 0); }
      size_t kernelbind_size(uint d) { return d == %1$s ? get_global_offset(%2$s) : get_global_size(d); }
      size_t kernelbind_groups(uint d) { return kernelbind_size(d) / get_local_size(d); }
      size_t kernelbind_group(uint d) {
        return get_group_id(d) + (d == %1$s ? get_global_offset(%1$s) / get_local_size(%1$s) : 0);
      }
      #define get_global_offset kernelbind_offset
      #define get_global_id kernelbind_id
      #define get_global_size kernelbind_size
      #define get_num_groups kernelbind_groups
      #define get_group_id kernelbind_group
      #define get_work_dim() (%1$su + 1)
      """;

  /** What is known of a kernel's pieces. */
  public sealed interface Outcome {}

  /**
   * The wrapper takes the kernel's arguments, and then a shift for each one that {@link
   * #isShifted}.
   */
  public record Wrapper(
      Executable executable, int kernel, boolean carriesSize, boolean needsLocalSize)
      implements Outcome {}

  /** Why the kernel can only run whole. */
  public record Obstacle(String reason) implements Outcome {}

  private record Key(int kernel, int dimensions) {}

  private final DeviceContext device;
  private final Compiler.Built built;
  private final boolean timed;
  private final Map<Key, Outcome> known = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public PieceKernels(DeviceContext device, Compiler.Built built, boolean timed) {
    this.device = device;
    this.built = built;
    this.timed = timed;
  }

  public static boolean isShifted(Parameter parameter) {
    return parameter.isPointer() && parameter.space() != Parameter.Space.LOCAL;
  }

  public Outcome of(int kernel, int dimensions) {
    var key = new Key(kernel, dimensions);
    Outcome outcome = known.get(key);
    if (outcome != null) {
      return outcome;
    }
    outcome = build(kernel, dimensions - 1);
    Outcome earlier = known.putIfAbsent(key, outcome);
    if ((earlier != null || closed) && outcome instanceof Wrapper unwanted) {
      unwanted.executable.close();
    }
    return earlier != null ? earlier : outcome;
  }

  /** Closes the wrappers, and the program itself. */
  public void close() {
    closed = true;
    built.executable().close();
    if (!known.isEmpty()) {
      for (Outcome outcome : known.values()) {
        if (outcome instanceof Wrapper wrapper) {
          wrapper.executable.close();
        }
      }
    }
  }

  private Outcome build(int kernel, int last) {
    Code code = built.code();
    if (code.form() != Form.SOURCE) {
      return new Obstacle("its program was compiled beforehand");
    }
    Signature signature = built.signatures().get(kernel);
    KernelInfo info = built.executable().kernels().get(kernel);
    // OpenCL leaves open what becomes of the local variables of a kernel that another one calls.
    if (info.localMemory() > 0 && !device.has(Quirk.CALLED_KERNELS_HAVE_LOCALS)) {
      return new Obstacle("it declares local variables; take the memory as a Local argument");
    }
    String source = new String(code.bytes(), UTF_8);
    List<String> words = new CallGraph(source).reachedFrom(signature.name());
    if (words.contains("get_global_linear_id")) {
      return new Obstacle("it uses get_global_linear_id");
    }
    boolean carriesSize = asksAbout(words, last);
    String text =
        (carriesSize ? CORRECTIONS.formatted(last, (last + 1) % 3) : "")
            + source
            + wrapper(signature, info);
    try {
      var executable =
          Executable.build(
              device,
              new Code(Form.SOURCE, text.getBytes(UTF_8), code.options(), code.alignment()),
              timed);
      int index = executable.kernels().stream().map(KernelInfo::name).toList().indexOf(WRAPPER);
      boolean needsLocalSize =
          info.requiredLocal()[0] == 0 && words.stream().anyMatch(GROUPS.asMatchPredicate());
      return new Wrapper(executable, index, carriesSize, needsLocalSize);
    } catch (BuildException e) {
      return new Obstacle("the compiler does not let another kernel call it");
    }
  }

  private static boolean asksAbout(List<String> words, int dimension) {
    for (int at = 0; at < words.size(); at++) {
      if (EXTENT.contains(words.get(at))) {
        String call = String.join("", words.subList(at + 1, Math.min(at + 4, words.size())));
        if (!call.matches("\\([012]\\)") || call.equals("(" + dimension + ")")) {
          return true;
        }
      }
    }
    return false;
  }

  private static String alignedAs(DataType type) {
    long alignment = Math.min(128, type.alignment());
    return alignment > 4 ? "long" + (alignment > 8 ? alignment / 8 : "") : "int";
  }

  private static String wrapper(Signature signature, KernelInfo info) {
    var parameters = new StringJoiner(", ");
    var shifts = new StringBuilder();
    var arguments = new StringJoiner(", ");
    for (int index = 0; index < signature.parameters().size(); index++) {
      Parameter parameter = signature.parameters().get(index);
      // Checked mode reports a parameter by its name here.
      String name =
          parameter.name().equals(signature.name()) ? Appendix.PREFIX + index : parameter.name();
      String shift = Appendix.PREFIX + "shift" + index;
      String space = "__" + parameter.space().name().toLowerCase(Locale.ROOT);
      if (parameter.isPointer()) {
        // NVIDIA aligns local memory only as its type needs.
        String element = isShifted(parameter) ? "char" : alignedAs(parameter.type());
        parameters.add(space + " " + element + " *" + name);
        shifts.append(isShifted(parameter) ? ", long " + shift : "");
        arguments.add(
            "(%s void *)(%s)".formatted(space, isShifted(parameter) ? name + " - " + shift : name));
      } else {
        String access =
            parameter.isReadOnly()
                ? "__read_only "
                : parameter.isWriteOnly() ? "__write_only " : "__read_write ";
        parameters.add(
            (parameter.type().kind() == DataType.Kind.IMAGE ? access : "")
                + parameter.typeName()
                + " "
                + name);
        arguments.add(name);
      }
    }
    long[] group = info.requiredLocal();
    String required =
        group[0] == 0
            ? ""
            : "__attribute__((reqd_work_group_size(%s, %s, %s)))"
                .formatted(group[0], group[1], group[2]);
    return "\n__kernel %s void %s(%s%s) { %s(%s); }\n"
        .formatted(required, WRAPPER, parameters, shifts, signature.name(), arguments);
  }
}
